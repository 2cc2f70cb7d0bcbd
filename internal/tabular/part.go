package tabular

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// XML packs a thousand to one, and takes many times its size in memory. So what is decoded at once is bounded.
const (
	maxPartBytes    = 2 << 30
	maxDecodedBytes = 16 << 20
	maxTokenBytes   = 2 << 20
	maxDepth        = 100
	// maxRowElements is above Excel's 16,384 cells, each with a formula and a value. It also bounds a shared string.
	maxRowElements = 100_000
	// maxOtherElements bounds the styles, the list of sheets, and whatever stands between rows.
	maxOtherElements = 600_000
)

// part gives the XML tokens of one file in a workbook, until they pass what has been allowed.
type part struct {
	io.Closer
	input *io.LimitedReader
	raw   *xml.Decoder

	depth        int
	elementsLeft int
	lastOffset   int64
}

func (b *workbook) open(name string) (*part, error) {
	i := slices.IndexFunc(b.zip.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, name) })
	if i < 0 {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if b.zip.File[i].UncompressedSize64 > maxPartBytes {
		return nil, fmt.Errorf("%s unpacks to more than 2 GiB", name)
	}
	file, err := b.zip.File[i].Open()
	if err != nil {
		return nil, err
	}
	input := &io.LimitedReader{R: file}
	p := &part{Closer: file, input: input, raw: xml.NewDecoder(input)}
	p.allow(maxOtherElements)
	return p, nil
}

// allow lets so many more elements through, within maxDecodedBytes.
func (p *part) allow(elements int) {
	p.elementsLeft = elements
	p.lastOffset = p.raw.InputOffset() + maxDecodedBytes
}

// Token implements xml.TokenReader.
func (p *part) Token() (xml.Token, error) {
	p.input.N = maxTokenBytes
	token, err := p.raw.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
		p.elementsLeft--
	case xml.EndElement:
		p.depth--
	}
	switch {
	case p.input.N == 0:
		return nil, errors.New("a text or tag is longer than 2 MiB")
	case p.depth > maxDepth:
		return nil, fmt.Errorf("its XML is more than %d levels deep", maxDepth)
	case p.elementsLeft < 0 || p.raw.InputOffset() > p.lastOffset:
		return nil, errors.New("a row or a list in it is too long")
	}
	return token, err
}

func decodePart[T any](b *workbook, name string, into *T) error {
	p, err := b.open(name)
	if err != nil {
		return err
	}
	defer p.Close()
	return xml.NewTokenDecoder(p).Decode(into)
}

// eachElement decodes the elements of one name in turn, until visit returns false.
func eachElement[T any](b *workbook, partName, element string, visit func(T) bool) error {
	p, err := b.open(partName)
	if err != nil {
		return err
	}
	defer p.Close()
	decoder := xml.NewTokenDecoder(p)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != element {
			continue
		}
		p.allow(maxRowElements)
		var value T
		if err := decoder.DecodeElement(&value, &start); err != nil || !visit(value) {
			return err
		}
		p.allow(maxOtherElements)
	}
}
