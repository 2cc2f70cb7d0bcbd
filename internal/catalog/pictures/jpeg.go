package pictures

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A JPEG starts with two bytes. Segments follow, each with 0xFF, a marker and a length that counts itself.
const (
	jpegStart = 2

	markerBaseline = 0xC0
	markerExtended = 0xC1
	markerScan     = 0xDA
	markerExif     = 0xE1
	markerProfile  = 0xE2
)

// jpegHeader is what image/jpeg does not tell.
type jpegHeader struct {
	// progressive, which takes five times the memory to decode, is assumed until a frame says otherwise.
	progressive bool
	// appearance is the segments that say which way is up, and what the colours mean.
	appearance []byte
}

func readJPEGHeader(data []byte) jpegHeader {
	header := jpegHeader{progressive: true}
	rest := data[min(jpegStart, len(data)):]
	for len(rest) >= 4 && rest[0] == 0xFF && rest[1] >= markerBaseline && rest[1] != markerScan && hasLength(rest[1]) {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		switch marker, body := rest[1], rest[4:end]; {
		case marker == markerBaseline, marker == markerExtended:
			header.progressive = false
		case marker == markerExif && bytes.HasPrefix(body, []byte("Exif")),
			marker == markerProfile && bytes.HasPrefix(body, []byte("ICC_PROFILE")):
			header.appearance = append(header.appearance, rest[:end]...)
		}
		rest = rest[end:]
	}
	return header
}

// hasLength is false for padding, and for the markers of a restart, the start and the end.
func hasLength(marker byte) bool { return marker != 0xFF && (marker < 0xD0 || marker > 0xD9) }

func withSegments(data, segments []byte) []byte { return slices.Insert(data, jpegStart, segments...) }
