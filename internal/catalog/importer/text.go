package importer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"shelfd/internal/catalog"
)

func oneLine(text string) string {
	isBlank := func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }
	return strings.Join(strings.FieldsFunc(text, isBlank), " ")
}

// clip cuts text to a size, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// plainText takes the words out of a web shop's HTML, a paragraph a line.
// k3a/html2text 1.5 would lose words: all that follows a bare "<", and the text of each link.
func plainText(source string) string {
	// WooCommerce writes a line break as a backslash and an n.
	source = strings.ReplaceAll(source, `\n`, "\n")
	if !strings.ContainsAny(source, "<&") {
		return source
	}
	var text strings.Builder
	var hidden bool
	tokens := html.NewTokenizer(strings.NewReader(source))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken && !hidden {
			text.Write(tokens.Text())
		}
		name, _ := tokens.TagName()
		hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
		switch string(name) {
		case "p", "br", "li", "div", "tr", "h1", "h2", "h3", "h4", "h5", "h6":
			text.WriteByte('\n')
		case "td", "th":
			text.WriteByte(' ')
		}
	}
	lines := strings.Split(text.String(), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// firstAddress takes the first of a list of web addresses. One address may hold commas itself.
func firstAddress(cell string) string {
	for _, separator := range []string{", ", ",http", "|", "\n"} {
		cell, _, _ = strings.Cut(cell, separator)
	}
	cell = strings.TrimSpace(cell)
	if !catalog.IsWebAddress(cell) {
		return ""
	}
	return cell
}
