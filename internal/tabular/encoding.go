package tabular

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
)

const evidenceBytes = 64 << 10

// encodingOf names the file's encoding. Tills and Excel leave no mark of it,
// so it is told from the first stretch of text that is not plain ASCII.
func encodingOf(file *io.SectionReader) string {
	in := bufio.NewReaderSize(rewound(file), evidenceBytes)
	start, _ := in.Peek(512)
	switch zero := bytes.IndexByte(start, 0); {
	case bytes.HasPrefix(start, []byte("\xFF\xFE")):
		return "utf-16le"
	case bytes.HasPrefix(start, []byte("\xFE\xFF")):
		return "utf-16be"
	case zero >= 0 && bytes.Count(start, []byte{0}) > len(start)/8:
		return [...]string{"utf-16be", "utf-16le"}[zero%2]
	}
	for {
		c, err := in.ReadByte()
		if err != nil {
			return "utf-8"
		}
		if c >= utf8.RuneSelf {
			break
		}
	}
	_ = in.UnreadByte() // It cannot fail after a read.
	evidence, _ := in.Peek(evidenceBytes)
	switch {
	case mostlyUTF8(evidence):
		return "utf-8"
	case readsAsJapanese(evidence):
		return "shift_jis"
	}
	return "windows-1252"
}

// mostlyUTF8 allows for a character that an export cut in half.
func mostlyUTF8(text []byte) bool {
	var sound, broken int
	for _, c := range string(text) {
		if c == utf8.RuneError {
			broken++
		} else if c >= utf8.RuneSelf {
			sound++
		}
	}
	return utf8.Valid(text) || sound > 2*broken
}

// readsAsJapanese asks for more than valid Shift_JIS, since the "èm" of "Crème"
// is a kanji too. Real Japanese characters stand next to each other.
func readsAsJapanese(text []byte) bool {
	decoded, _ := japanese.ShiftJIS.NewDecoder().Bytes(text)
	var joined, alone, broken, run int
	for _, c := range string(decoded) + "\n" {
		switch {
		case c == utf8.RuneError:
			broken++
		case c >= utf8.RuneSelf:
			run++
		case run == 1:
			alone++
			run = 0
		default:
			joined += run
			run = 0
		}
	}
	// Accented small letters are the lead bytes of rare kanji only.
	rare := 0
	for _, c := range text {
		if c >= 0xE0 {
			rare++
		}
	}
	return joined > alone+20*broken && rare < joined+alone
}

func rewound(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}
