package spill

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"shelfd/store"
)

// A file is gzipped JSON, a record a line, and is named for its stretch. gzip's checksum shows damage.
const fileName = "%012d-%012d.jsonl.gz"

// maxDecodedBytes is well above a segment, so that a file which is none cannot fill memory.
const maxDecodedBytes = 64 << 20

func (s stretch) fileName() string { return fmt.Sprintf(fileName, s.first, s.last) }

func stretchOf(name string) (s stretch, ok bool) {
	_, err := fmt.Sscanf(name, fileName, &s.first, &s.last)
	return s, err == nil && s.fileName() == name && s.first <= s.last
}

func encode(records []store.Record) ([]byte, error) {
	var file bytes.Buffer
	zipper := gzip.NewWriter(&file)
	lines := json.NewEncoder(zipper)
	lines.SetEscapeHTML(false) // a body comes back byte for byte
	for _, record := range records {
		if err := lines.Encode(record); err != nil {
			return nil, err
		}
	}
	err := zipper.Close()
	return file.Bytes(), err
}

func readFile(path string, s stretch) ([]store.Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decode(file, s)
}

func decode(file io.Reader, s stretch) ([]store.Record, error) {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", s.fileName(), err)
	}
	var records []store.Record
	lines := json.NewDecoder(io.LimitReader(unzipped, maxDecodedBytes))
	for next := s.first; ; next++ {
		var record store.Record
		switch err := lines.Decode(&record); {
		case err == io.EOF && next == s.last+1:
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("%s is damaged: %w", s.fileName(), err)
		case record.Seq != next || next > s.last:
			return nil, fmt.Errorf("%s holds other events", s.fileName())
		}
		records = append(records, record)
	}
}
