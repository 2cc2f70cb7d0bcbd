// Package pictures takes in products' pictures, uploaded or fetched once, so that a kiosk needs no internet.
package pictures

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"

	"shelfd/internal/fault"
	"shelfd/store"
)

// maxBytes is the size of the largest picture. It takes a phone's photograph.
const maxBytes = 8 << 20

// The reasons why bytes are refused.
var (
	errTooLarge = fault.New(fault.TooLarge, "picture_too_large", "the picture is larger than 8 MiB").
			WithFix("use a smaller one")
	errNotPicture = fault.New(fault.WrongType, "not_a_picture",
		"the file is not a JPEG, PNG, GIF, WebP, AVIF or SVG picture").WithFix("save it as one of those")
	errNoRoom = fault.New(fault.Conflict, "no_room", "pictures have filled their room in the archive").
			WithFix("raise pictures_mb under [catalog]")
)

// read takes in a picture. Its type is told from its bytes, whatever its sender claims.
func read(from io.Reader) (store.Picture, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return store.Picture{}, err
	}
	if len(data) > maxBytes {
		return store.Picture{}, errTooLarge
	}
	kind := http.DetectContentType(data)
	switch {
	case kind == "image/jpeg", kind == "image/png", kind == "image/gif", kind == "image/webp":
	case len(data) > 12 && string(data[4:12]) == "ftypavif":
		kind = "image/avif"
	case isSVG(data):
		kind = "image/svg+xml"
	default:
		return store.Picture{}, errNotPicture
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
