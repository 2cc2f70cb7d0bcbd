package tagid

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxBytes holds the longest EPC, 496 bits, in hex.
	MaxBytes = 128
	// maxKnown bounds a Parser's memory to about a third of a megabyte.
	maxKnown = 4096
	// forgetAfter is how many new tags a full Parser passes over before it starts again.
	forgetAfter = 64 * maxKnown
)

var (
	errSize    = fmt.Errorf("must hold from 1 to %d characters", MaxBytes)
	errText    = errors.New("must be printable text")
	errHex     = fmt.Errorf("must be from 1 to %d bytes in hex", MaxBytes/2)
	errBase64  = errors.New("must be base64")
	errDecimal = errors.New("must be a whole number")
)

// Parser reads the tags of one device. A resting tag comes again and again, so it
// keeps the strings that it has made. Its zero value is ready, for one goroutine.
type Parser struct {
	known      map[string]string
	passedOver int
	digits     [MaxBytes]byte
}

// Parse reads a tag in a profile's format: hex, base64, decimal, or else text.
func (p *Parser) Parse(format string, raw []byte) (string, error) {
	switch format {
	case "hex":
		return p.hex(raw)
	case "base64":
		return p.base64(raw)
	case "decimal":
		return p.decimal(bytes.TrimSpace(raw))
	}
	return p.text(bytes.TrimSpace(raw))
}

// FromBytes spells an id that came as bytes.
func (p *Parser) FromBytes(id []byte) string {
	const alphabet = "0123456789ABCDEF"
	digits := p.digits[:0]
	for _, b := range id {
		digits = append(digits, alphabet[b>>4], alphabet[b&15])
	}
	return p.intern(digits)
}

func (p *Parser) text(raw []byte) (string, error) {
	if len(raw) == 0 || len(raw) > MaxBytes {
		return "", errSize
	}
	if digits, ok := appendID(p.digits[:0], raw); ok {
		return p.intern(digits), nil
	}
	if !utf8.Valid(raw) || bytes.ContainsFunc(raw, unicode.IsControl) {
		return "", errText
	}
	return p.intern(raw), nil
}

// hex knows that raw is an id, so it takes separators and 0x anywhere.
func (p *Parser) hex(raw []byte) (string, error) {
	digits := p.digits[:0]
	for len(raw) > 0 {
		switch digit := upperDigit(raw[0]); {
		case hasHexPrefix(raw):
			raw = raw[1:]
		case digit != 0 && len(digits) < MaxBytes:
			digits = append(digits, digit)
		case !isSeparator(raw[0]):
			return "", errHex
		}
		raw = raw[1:]
	}
	if len(digits) == 0 || len(digits)%2 != 0 {
		return "", errHex
	}
	return p.intern(digits), nil
}

// base64 takes either alphabet, padded or not.
func (p *Parser) base64(raw []byte) (string, error) {
	raw = bytes.TrimRight(raw, "=")
	encoding := base64.RawURLEncoding
	if bytes.ContainsAny(raw, "+/") {
		encoding = base64.RawStdEncoding
	}
	var id [MaxBytes / 2]byte
	if encoding.DecodedLen(len(raw)) > len(id) {
		return "", errSize
	}
	size, err := encoding.Decode(id[:], raw)
	if err != nil || size == 0 {
		return "", errBase64
	}
	return p.FromBytes(id[:size]), nil
}

// decimal gives the hex that other readers print for the same card: 7616525 is 0074380D.
// A number that ends in h is hex already.
func (p *Parser) decimal(raw []byte) (string, error) {
	base := 10
	raw, isHex := bytes.CutSuffix(raw, []byte("h"))
	if isHex {
		base = 16
	}
	number, err := strconv.ParseUint(string(raw), base, 64)
	if err != nil {
		return "", errDecimal
	}
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], number)
	size := max((bits.Len64(number)+7)/8, cardBytes)
	return p.FromBytes(id[len(id)-size:]), nil
}

func (p *Parser) intern(spelling []byte) string {
	if tag, ok := p.known[string(spelling)]; ok {
		return tag
	}
	tag := string(spelling)
	if p.known == nil || p.passedOver == forgetAfter {
		p.known = map[string]string{}
		p.passedOver = 0
	}
	if len(p.known) < maxKnown {
		p.known[tag] = tag
	} else {
		p.passedOver++
	}
	return tag
}
