package render

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Place is where a template's result goes.
type Place int

// The places.
const (
	Plain Place = iota
	JSON
	// URL is a path, a query or a form.
	URL
	XML
	Header
	Topic
	// Datagram is a command for a player.
	Datagram
	// Slack reads <…> as a link or a call to a whole channel, and Chat services read @ so.
	Slack
	Chat
)

var (
	jsonStart    = regexp.MustCompile(`^\s*(\{\s*"|\{\s+\{\{|\[\s*("|\{\s*"))`)
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	chatEscaper  = strings.NewReplacer("@", "@\u200b", "<", "<\u200b")
	topicEscaper = strings.NewReplacer("/", "_", "+", "_", "#", "_", "$", "_")
)

// LooksLikeJSON reports whether a template begins as a JSON object or list does.
func LooksLikeJSON(template string) bool { return jsonStart.MatchString(template) }

// Escape makes a value plain text in the place.
func (p Place) Escape(text string) string {
	switch p {
	case JSON:
		quoted := jsonOf(text)
		return quoted[1 : len(quoted)-1]
	case URL:
		if text == "." || text == ".." {
			return "_" // servers resolve these even when they are encoded
		}
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	case XML:
		return html.EscapeString(text)
	case Header:
		return OneLine(text)
	case Topic:
		return topicEscaper.Replace(OneLine(text))
	case Datagram:
		// BrightSign takes !! for the start of another command.
		return strings.ReplaceAll(OneLine(text), "!", "")
	case Slack:
		return slackEscaper.Replace(text)
	case Chat:
		return chatEscaper.Replace(text)
	case Plain:
	}
	return text
}

// OneLine puts a space for each line break or other control character.
func OneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || unicode.Is(unicode.Noncharacter_Code_Point, c) {
			return ' '
		}
		return c
	}, text)
}

func textOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return jsonOf(value)
}

func jsonOf(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "null"
	}
	return strings.TrimSuffix(text.String(), "\n")
}
