package readers

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	profiles "shelfd/firmware-profiles"
)

// DecodeAll decodes a device's bytes to their end, and shows each batch as it is made.
// For a device that sends messages, the input is one message, or a recording with one a line.
func DecodeAll(profile *profiles.Profile, topic string, input io.Reader, show func(*Batch) error) error {
	decoder, err := NewDecoder(profile)
	if err != nil {
		return err
	}
	var batch Batch
	feed := func(data []byte) error {
		defer batch.Reset()
		decoder.Decode(&batch, topic, data)
		return show(&batch)
	}
	if profile.Link == profiles.LinkMessage {
		return eachMessage(input, feed)
	}
	for chunk := make([]byte, 32<<10); err == nil; {
		var n int
		if n, err = input.Read(chunk); n > 0 {
			if err := feed(chunk[:n]); err != nil {
				return err
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	decoder.End(&batch)
	return show(&batch)
}

func eachMessage(input io.Reader, feed func([]byte) error) error {
	start, err := io.ReadAll(io.LimitReader(input, MaxMessageBytes+1))
	if err != nil {
		return err
	}
	if !oneALine(start) {
		return feed(start)
	}
	lines := bufio.NewScanner(io.MultiReader(bytes.NewReader(start), input))
	lines.Buffer(nil, 2*MaxMessageBytes)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := feed(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// oneALine tells a recording from one message that is laid out over several lines.
func oneALine(start []byte) bool {
	first, _, more := bytes.Cut(bytes.TrimSpace(bytes.TrimPrefix(start, []byte("\xef\xbb\xbf"))), []byte("\n"))
	switch {
	case !more || bytes.Contains(start, []byte("field_values=")) && !bytes.Contains(start, []byte("%")):
		return false
	case first[0] == '{' || first[0] == '[':
		return json.Valid(first)
	}
	return true
}
