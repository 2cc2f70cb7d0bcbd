package recording

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// maxTopics bounds the files of one recording.
const maxTopics = 32

var traceHeader = []string{"t_ms", "tag", "antenna", "rssi_dbm", "phase_rad", "freq_mhz", "channel", "device_ms"}

// Files is a recording on disk: NAME.csv, and the bytes in NAME.bin. Messages go
// one a line into NAME.txt, NAME.2.txt and so on, a file for each topic, because
// a message's meaning can depend on its topic.
type Files struct {
	// Trace is the trace's path, and Rows its number of reads.
	Trace string
	Rows  int
	Raw   []*Raw
	// Lost counts entries that came too fast, or on too many topics.
	Lost int

	name     string
	messages bool
	trace    *os.File
	rows     *csv.Writer
}

// Raw is a file of a device's own bytes.
type Raw struct {
	Path, Topic string
	Bytes       int64
	file        *os.File
}

// Create starts a recording, and overwrites no file.
func Create(name string, messages bool) (*Files, error) {
	f := &Files{Trace: name + ".csv", name: name, messages: messages}
	var err error
	if f.trace, err = create(f.Trace); err != nil {
		return nil, err
	}
	f.rows = csv.NewWriter(f.trace)
	return f, f.rows.Write(traceHeader)
}

func create(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists; move it away, or choose another name with --out", path)
	}
	return file, err
}

// Write adds entries to the files.
func (f *Files) Write(entries ...Entry) error {
	for _, entry := range entries {
		f.Lost += entry.Lost
		for _, read := range entry.Reads {
			f.Rows++
			_ = f.rows.Write(read.row(entry.Millis)) // Error tells
		}
		if len(entry.Bytes) > 0 {
			if err := f.writeRaw(entry); err != nil {
				return err
			}
		}
	}
	f.rows.Flush()
	return f.rows.Error()
}

func (r Read) row(millis int64) []string {
	tag := r.Tag
	if strings.IndexAny(tag, "=+-@\t\r") == 0 {
		tag = "'" + tag // or a spreadsheet would run it
	}
	return []string{
		strconv.FormatInt(millis, 10), tag, strconv.Itoa(max(r.Antenna, 1)), cell(r.RSSI), cell(r.Phase),
		cellUnlessZero(r.FreqMHz), cellUnlessZero(float64(r.Channel)), cellUnlessZero(r.DeviceMS),
	}
}

func cell(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

func cellUnlessZero(value float64) string {
	if value == 0 {
		return ""
	}
	return cell(&value)
}

func (f *Files) writeRaw(entry Entry) error {
	at := slices.IndexFunc(f.Raw, func(raw *Raw) bool { return raw.Topic == entry.Topic })
	if at < 0 && len(f.Raw) == maxTopics {
		f.Lost++
		return nil
	}
	if at < 0 {
		at = len(f.Raw)
		raw := &Raw{Path: f.rawPath(at), Topic: entry.Topic}
		var err error
		if raw.file, err = create(raw.Path); err != nil {
			return err
		}
		f.Raw = append(f.Raw, raw)
	}
	data := entry.Bytes
	if f.messages {
		// Outside its strings, where it cannot occur, a line break is only spacing to JSON.
		lines := bytes.FieldsFunc(data, func(r rune) bool { return r == '\r' || r == '\n' })
		data = append(bytes.Join(lines, []byte(" ")), '\n')
	}
	n, err := f.Raw[at].file.Write(data)
	f.Raw[at].Bytes += int64(n)
	return err
}

func (f *Files) rawPath(index int) string {
	switch {
	case !f.messages:
		return f.name + ".bin"
	case index == 0:
		return f.name + ".txt"
	}
	return fmt.Sprintf("%s.%d.txt", f.name, index+1)
}

// Close ends the recording. A trace with no rows is removed.
func (f *Files) Close() error {
	err := errors.Join(f.Write(), f.trace.Close())
	for _, raw := range f.Raw {
		err = errors.Join(err, raw.file.Close())
	}
	if f.Rows == 0 {
		err = errors.Join(err, os.Remove(f.Trace))
	}
	return err
}
