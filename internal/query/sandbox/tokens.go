package sandbox

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxSQLBytes bounds a user's statement.
const MaxSQLBytes = 64 << 10

// TokenKind tells the pieces of a statement apart.
type TokenKind uint8

// The kinds of token.
const (
	// Word is a keyword, a bare name or a number.
	Word TokenKind = iota + 1
	// Quoted is a name in double quotes or backticks, and Bracketed one in square brackets.
	Quoted
	Bracketed
	String
	// Mark is one character of punctuation.
	Mark
)

// Token is one piece of a statement, as SQLite would split it.
type Token struct {
	Kind TokenKind
	// Text has its quotes taken off.
	Text       string
	Start, End int
}

// Is reports whether the token is one of these keywords or marks.
func (t Token) Is(words ...string) bool {
	for _, word := range words {
		if (t.Kind == Word || t.Kind == Mark) && strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// Names reports whether the token is this name, quoted or not.
func (t Token) Names(name string) bool {
	return t.Kind != String && t.Kind != Mark && strings.EqualFold(t.Text, name)
}

// Tokens is a statement without its spaces and comments.
type Tokens []Token

// At gives the zero Token for an index outside the statement.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Mention reports whether any token is one of these names.
func (ts Tokens) Mention(names ...string) bool {
	for _, t := range ts {
		for _, name := range names {
			if t.Names(name) {
				return true
			}
		}
	}
	return false
}

// Split tokenizes exactly one statement, with balanced parentheses and no parameters.
// Such a statement cannot reach out of the parentheses that it is put in.
func Split(text string) (Tokens, error) {
	all, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	return all, all.checkWhole()
}

// SplitScript is Split for one or more statements, with semicolons between them.
func SplitScript(text string) (statements []Tokens, err error) {
	left, err := tokenize(text)
	for more := err == nil; more; more = err == nil && len(left) > 0 {
		end := slices.IndexFunc(left, func(t Token) bool { return t.Is(";") })
		if end < 0 {
			end = len(left)
		}
		statements = append(statements, left[:end])
		err = left[:end].checkWhole()
		left = left[min(end+1, len(left)):]
	}
	return statements, err
}

func tokenize(text string) (Tokens, error) {
	switch {
	case len(text) > MaxSQLBytes:
		return nil, Wrong("the statement is longer than %d KiB", MaxSQLBytes>>10).WithFix("shorten it")
	case strings.Contains(text, "\x00") || !utf8.ValidString(text):
		return nil, Wrong("the statement is not plain text").WithFix("save it as UTF-8")
	}
	var all Tokens
	for at := skipBlanks(text, 0); at < len(text); {
		token, closed := readToken(text, at)
		if !closed {
			return nil, Wrong("the %c on line %d is never closed", text[at], 1+strings.Count(text[:at], "\n")).
				WithFix("close it")
		}
		all = append(all, token)
		at = skipBlanks(text, token.End)
	}
	for all.At(len(all) - 1).Is(";") {
		all = all[:len(all)-1]
	}
	return all, nil
}

func (ts Tokens) checkWhole() error {
	if len(ts) == 0 {
		return Wrong("the statement is empty").WithFix("write a SELECT")
	}
	depth := 0
	for _, t := range ts {
		switch {
		case t.Is(";"):
			return Wrong("there is more than one statement").WithFix("remove what follows the semicolon")
		case t.Is("?", ":", "@", "$", "#"):
			return Wrong("%s starts a parameter, and there are none here", t.Text).
				WithFix("write the value in its place")
		case t.Is("("):
			depth++
		case t.Is(")"):
			depth--
			if depth < 0 {
				return Wrong("a ) closes nothing").WithFix("remove it")
			}
		}
	}
	if depth > 0 {
		return Wrong("a ( is never closed").WithFix("add a )")
	}
	return nil
}

func skipBlanks(text string, at int) int {
	for {
		rest := strings.TrimLeft(text[at:], " \t\r\n\f\uFEFF")
		switch {
		case strings.HasPrefix(rest, "--"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return len(text) - len(rest)
		}
		at = len(text) - len(rest)
	}
}

func readToken(text string, at int) (token Token, closed bool) {
	switch first := text[at]; {
	case first == '\'':
		return readQuoted(text, at, String)
	case first == '"' || first == '`':
		return readQuoted(text, at, Quoted)
	case first == '[':
		inside, _, closed := strings.Cut(text[at+1:], "]")
		return Token{Bracketed, inside, at, at + len(inside) + 2}, closed
	case inWord(first) && first != '$':
		end := at
		for end < len(text) && inWord(text[end]) {
			end++
		}
		return Token{Word, text[at:end], at, end}, true
	}
	return Token{Mark, text[at : at+1], at, at + 1}, true
}

func readQuoted(text string, at int, kind TokenKind) (token Token, closed bool) {
	quote := text[at : at+1]
	for end := at + 1; end < len(text); end++ {
		if strings.HasPrefix(text[end:], quote+quote) {
			end++
		} else if text[end] == text[at] {
			return Token{kind, strings.ReplaceAll(text[at+1:end], quote+quote, quote), at, end + 1}, true
		}
	}
	return Token{}, false
}

func inWord(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Quote makes any text one name in SQLite.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
