// Package pictures takes in products' pictures, uploaded or fetched once, so that a kiosk needs no internet.
package pictures

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"net/http"

	"shelfd/store"
)

// MaxBytes is the size of the largest picture. It takes a phone's photograph.
const MaxBytes = 8 << 20

// The reasons why bytes are refused.
var (
	ErrTooLarge   = errors.New("the picture is larger than 8 MiB; use a smaller one")
	ErrNotPicture = errors.New("the file is not a JPEG, PNG, GIF, WebP, AVIF or SVG picture; save it as one of those")
	ErrNoRoom     = errors.New("pictures have filled their room in the archive; raise pictures_mb under [catalog]")
)

// Read takes in a picture. Its type is told from its bytes, whatever its sender claims.
func Read(from io.Reader) (store.Picture, error) {
	data, err := io.ReadAll(io.LimitReader(from, MaxBytes+1))
	if err != nil {
		return store.Picture{}, err
	}
	if len(data) > MaxBytes {
		return store.Picture{}, ErrTooLarge
	}
	kind := http.DetectContentType(data)
	switch {
	case kind == "image/jpeg", kind == "image/png", kind == "image/gif", kind == "image/webp":
	case len(data) > 12 && string(data[4:12]) == "ftypavif":
		kind = "image/avif"
	case isSVG(data):
		kind = "image/svg+xml"
	default:
		return store.Picture{}, ErrNotPicture
	}
	return store.Picture{MediaType: kind, Bytes: data}, nil
}

func isSVG(data []byte) bool {
	tokens := xml.NewDecoder(bytes.NewReader(data))
	tokens.Strict = false
	tokens.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for {
		token, err := tokens.RawToken()
		if err != nil {
			return false
		}
		if root, ok := token.(xml.StartElement); ok {
			return root.Name.Local == "svg"
		}
	}
}

// Serve answers with a picture. An SVG may hold script: the sandbox keeps it
// from running, or from reaching anything, even when its address is opened as a page.
func Serve(w http.ResponseWriter, p store.Picture) {
	h := w.Header()
	h.Set("Content-Type", p.MediaType)
	h.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	h.Set("X-Content-Type-Options", "nosniff")
	// The address is a hash of the bytes.
	h.Set("Cache-Control", "private, max-age=31536000, immutable")
	_, _ = w.Write(p.Bytes) // The client has gone.
}
