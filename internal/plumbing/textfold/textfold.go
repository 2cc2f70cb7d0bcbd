// Package textfold makes the spellings of a word alike, for searching.
package textfold

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold drops case, width and accents, so that "creme" finds "Crème", and writes katakana as hiragana.
func Fold(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c >= 0x300 && c <= 0x36F:
			return -1
		case c >= 'ァ' && c <= 'ヶ':
			return c - 'ァ' + 'ぁ'
		}
		return c
	}, strings.ToLower(norm.NFKD.String(text)))
}
