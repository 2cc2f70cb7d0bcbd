package remotedb

import (
	"errors"
	"regexp"
	"strings"
)

// Statement is SQL whose named parameters have become placeholders.
type Statement struct {
	Text string
	// Names holds the parameter of each placeholder, in order and in lower case.
	Names []string
}

var (
	parameterName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*`)
	dollarQuote   = regexp.MustCompile(`^\$([A-Za-z_][A-Za-z0-9_]*)?\$`)
)

// Bind turns each :name outside quotes and comments into a placeholder, so that
// values travel apart from the SQL. It refuses more than one statement.
func (d Dialect) Bind(text string) (Statement, error) {
	var bound strings.Builder
	var names []string
	ended := false
	for at := 0; at < len(text); {
		rest := text[at:]
		size, blank := d.tokenSize(rest)
		switch {
		case size < 0:
			return Statement{}, errors.New("a quote or comment is never closed")
		case blank:
			bound.WriteString(rest[:size])
		case rest[0] == ';':
			ended = true
		case ended:
			return Statement{}, errors.New("there is more than one statement: remove what follows the semicolon")
		case rest[0] == ':' && parameterName.MatchString(rest[1:]):
			name := parameterName.FindString(rest[1:])
			names = append(names, strings.ToLower(name))
			bound.WriteString(d.Placeholder(len(names)))
			size += len(name)
		default:
			bound.WriteString(rest[:size])
		}
		at += size
	}
	return Statement{Text: bound.String(), Names: names}, nil
}

// tokenSize measures what starts the text, or gives -1 if it never ends. Space and comments are blank.
func (d Dialect) tokenSize(text string) (size int, blank bool) {
	switch first := text[0]; {
	case strings.ContainsRune(" \t\r\n", rune(first)):
		return 1, true
	case d.startsLineComment(text):
		line, _, _ := strings.Cut(text, "\n")
		return len(line), true
	case strings.HasPrefix(text, "/*"):
		return closedSize(text, "/*", "*/"), true
	case first == '\'' || first == '"':
		return quotedSize(text, 0, d == MySQL), false
	case first == '`' && d == MySQL:
		return quotedSize(text, 0, false), false
	case strings.HasPrefix(text, "::"):
		return 2, false
	case d == Postgres && (strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")):
		return quotedSize(text, 1, true), false
	case d == Postgres && dollarQuote.MatchString(text):
		mark := dollarQuote.FindString(text)
		return closedSize(text, mark, mark), false
	}
	return max(1, len(parameterName.FindString(text))), false
}

func (d Dialect) startsLineComment(text string) bool {
	if d == MySQL {
		return text[0] == '#' || strings.HasPrefix(text, "-- ")
	}
	return strings.HasPrefix(text, "--")
}

func closedSize(text, opening, closing string) int {
	inside, _, closed := strings.Cut(text[len(opening):], closing)
	if !closed {
		return -1
	}
	return len(opening) + len(inside) + len(closing)
}

// quotedSize reads a doubled quote as two quoted texts, which comes to the same.
func quotedSize(text string, opening int, backslashes bool) int {
	for at := opening + 1; at < len(text); at++ {
		switch {
		case backslashes && text[at] == '\\':
			at++
		case text[at] == text[opening]:
			return at + 1
		}
	}
	return -1
}
