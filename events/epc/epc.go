// Package epc decodes GS1 Electronic Product Codes, and brings UPC, EAN, JAN
// and ISBN barcodes to the 14-digit GTIN on which tags and products meet.
package epc

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNotGS1 is the cause when a tag's header names no scheme that is decoded here.
var ErrNotGS1 = errors.New("not a GS1 EPC")

// maxHexDigits is the size of a Gen2 tag's largest EPC, 496 bits.
const maxHexDigits = 124

// Tag is a decoded EPC. What its scheme does not hold is empty.
type Tag struct {
	// Scheme is sgtin-96, sgtin-198, sgtin+, dsgtin+, sscc-96, sgln-96, grai-96, giai-96 or gid-96.
	Scheme string `json:"scheme"`
	// URI is the pure identity URI. The "+" schemes have none, and give a GS1 Digital Link.
	URI  string `json:"uri"`
	GTIN string `json:"gtin,omitempty"`
	// Serial is text, because 007 and 7 can be different items.
	Serial string `json:"serial,omitempty"`
	SSCC   string `json:"sscc,omitempty"`
	GLN    string `json:"gln,omitempty"`
	// Date, as YYMMDD, and its meaning, such as "expiry", are in a DSGTIN+.
	Date     string `json:"date,omitempty"`
	DateKind string `json:"date_kind,omitempty"`
}

// Decode reads an EPC from hex digits of either case.
func Decode(hex string) (Tag, error) {
	b, err := newBits(hex)
	if err != nil {
		return Tag{}, err
	}
	header := b.take(8)
	name, decode := scheme(header)
	if decode == nil {
		return Tag{}, fmt.Errorf("%w of a known scheme (header %02X); it is tracked by its hex and can be tied to a product", ErrNotGS1, header)
	}
	// A longer read is never cut to fit: two other tags could become one false product.
	if strings.HasSuffix(name, "-96") && len(hex) != 24 {
		return Tag{}, fmt.Errorf("%s has 24 hex digits, not %d", name, len(hex))
	}
	tag, err := decode(&b)
	if b.short {
		return Tag{}, fmt.Errorf("%s is cut short at %d hex digits", name, len(hex))
	}
	if err != nil {
		return Tag{}, fmt.Errorf("%s: %w", name, err)
	}
	tag.Scheme = name
	return tag, nil
}

// GTINOf is the GTIN that a tag carries, or empty.
func GTINOf(hex string) string {
	tag, _ := Decode(hex)
	return tag.GTIN
}

func scheme(header uint64) (string, func(*bits) (Tag, error)) {
	switch header {
	case 0x30:
		return "sgtin-96", sgtin96
	case 0x31:
		return "sscc-96", sscc96
	case 0x32:
		return "sgln-96", sgln96
	case 0x33:
		return "grai-96", grai96
	case 0x34:
		return "giai-96", giai96
	case 0x35:
		return "gid-96", gid96
	case 0x36:
		return "sgtin-198", sgtin198
	case 0xF7:
		return "sgtin+", sgtinPlus
	case 0xFB:
		return "dsgtin+", dsgtinPlus
	}
	return "", nil
}

// bits reads fields, most significant bit first, straight from hex digits,
// whose number may be odd. Past the end it gives zeros and sets short.
type bits struct {
	hex   string
	at    int
	short bool
}

func newBits(hex string) (bits, error) {
	if len(hex) < 2 || len(hex) > maxHexDigits {
		return bits{}, fmt.Errorf("an EPC has 2 to %d hex digits, not %d", maxHexDigits, len(hex))
	}
	for _, c := range hex {
		if !strings.ContainsRune("0123456789ABCDEFabcdef", c) {
			return bits{}, fmt.Errorf("%q is not a hex digit", c)
		}
	}
	return bits{hex: hex}, nil
}

func (b *bits) take(width int) (value uint64) {
	if b.at+width > 4*len(b.hex) {
		b.short = true
		return 0
	}
	for range width {
		digit := b.hex[b.at/4]
		nibble := digit&0x0F + 9*(digit>>6)
		value = value<<1 | uint64(nibble>>(3-b.at%4)&1)
		b.at++
	}
	return value
}
