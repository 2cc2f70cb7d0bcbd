package sandbox

import (
	"regexp"
	"strings"
)

// commonMistakes gives a reason to SQLite's usual messages, so that pages can put them in their own words.
// The pattern's group is the word at fault.
var commonMistakes = []struct {
	reason  string
	pattern *regexp.Regexp
}{
	{"sql_no_column", regexp.MustCompile(`^no such column: "?([^"\s]+)`)},
	{"sql_no_table", regexp.MustCompile(`^no such table: (.+)`)},
	{"sql_no_function", regexp.MustCompile(`^no such function: (.+)`)},
	{"sql_ambiguous", regexp.MustCompile(`^ambiguous column name: (.+)`)},
	{"sql_near", regexp.MustCompile(`^(?:near|unrecognized token:) "(.*)"`)},
	{"sql_incomplete", regexp.MustCompile(`^incomplete input()`)},
	{"sql_aggregate", regexp.MustCompile(`^misuse of aggregate(?: function|:) (.+)`)},
	{"sql_arguments", regexp.MustCompile(`^wrong number of arguments to function (.+)`)},
}

func mistake(message string) error {
	wrong := Wrong("%s", message).WithFix("correct the statement, which is in SQLite's dialect")
	if strings.HasPrefix(message, "no such table") {
		wrong = wrong.WithFix("use events, products or, outside standing queries, source.table for a table that the source lists")
	}
	for _, common := range commonMistakes {
		if match := common.pattern.FindStringSubmatch(message); match != nil {
			return wrong.WithReason(common.reason, match[1])
		}
	}
	return wrong.WithReason("sql_other", "")
}
