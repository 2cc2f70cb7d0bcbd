package standing

import (
	"fmt"
	"slices"
	"strings"

	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

const gtinDigits = 14

// Doubt is a reason why a sound query may never alert. It is no refusal, since the shelf may be yet to come.
type Doubt struct {
	Reason  string `json:"reason" enum:"no_shelf,many_shelves,shelf_pattern,barcode_pattern"`
	Subject string `json:"subject" doc:"The text in the query"`
	Message string `json:"message"`
}

// comparison is a constant that a query compares with a column, or with a field of an event's body.
type comparison struct {
	field    string
	constant sandbox.Token
	pattern  bool
}

// resolveNames turns what the screens show into what events hold: a shelf's name into its id, a barcode into 14 digits.
func resolveNames(sql string, shelves []config.Shelf) (resolved string, doubts []Doubt) {
	tokens, err := sandbox.Split(sql)
	if err != nil {
		return sql, nil // compiling it names the mistake
	}
	for _, c := range slices.Backward(comparisons(tokens)) {
		var stored string
		var doubt *Doubt
		switch c.field {
		case "shelf", "from", "shown_on":
			stored, doubt = c.shelfID(shelves)
		case "gtin", "product_key", "key":
			stored, doubt = c.gtin()
		}
		if doubt != nil && !slices.Contains(doubts, *doubt) {
			doubts = slices.Insert(doubts, 0, *doubt)
		}
		if stored != "" {
			sql = sql[:c.constant.Start] + "'" + strings.ReplaceAll(stored, "'", "''") + "'" + sql[c.constant.End:]
		}
	}
	return sql, doubts
}

// shelfID is empty if the constant is to stay as it is.
func (c comparison) shelfID(shelves []config.Shelf) (string, *Doubt) {
	text := c.constant.Text
	// An antenna that no shelf lists goes by READER/NUMBER.
	mayBeAntenna := strings.Contains(text, "/")
	if c.pattern {
		part := strings.ToLower(strings.Trim(text, "%*"))
		inID := func(shelf config.Shelf) bool { return strings.Contains(strings.ToLower(shelf.ID), part) }
		inName := func(shelf config.Shelf) bool { return strings.Contains(strings.ToLower(shelf.Name), part) }
		if slices.ContainsFunc(shelves, func(shelf config.Shelf) bool { return inName(shelf) && !inID(shelf) }) {
			return "", c.doubt("shelf_pattern", "the pattern %q is matched with shelves' ids; list their names with IN")
		}
		return "", nil
	}
	var named []string
	for _, shelf := range shelves {
		if shelf.ID == text {
			return "", nil
		}
		if shelf.Name != "" && strings.EqualFold(shelf.Name, text) {
			named = append(named, shelf.ID)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return "", c.doubt("many_shelves", "several shelves are called %q; rename one, or use its id")
	case text == "" || mayBeAntenna:
		return "", nil
	}
	return "", c.doubt("no_shelf", "no shelf is called %q; check its name on the Readers page")
}

// gtin is empty if the constant is to stay as it is.
func (c comparison) gtin() (string, *Doubt) {
	text := c.constant.Text
	if c.pattern {
		if text != "" && '1' <= text[0] && text[0] <= '9' {
			return "", c.doubt("barcode_pattern", "the pattern %q is matched with 14 digits; put a 0 before a 13-digit barcode")
		}
		return "", nil
	}
	if !isDigits(text) || !slices.Contains([]int{8, 12, 13, gtinDigits}, len(text)) {
		return "", nil
	}
	return strings.Repeat("0", gtinDigits-len(text)) + text, nil
}

func (c comparison) doubt(reason, format string) *Doubt {
	return &Doubt{reason, c.constant.Text, fmt.Sprintf(format, c.constant.Text)}
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// comparisons finds field = constant either way round, field IN (constants) and field LIKE constant, in their order.
func comparisons(tokens sandbox.Tokens) (found []comparison) {
	for i, token := range tokens {
		if token.Kind != sandbox.String && (token.Kind != sandbox.Word || !isDigits(token.Text)) {
			continue
		}
		// It is part of a longer expression.
		if tokens.At(i+1).Is("|", ".") || endsArrow(tokens, i-1) {
			continue
		}
		c := comparison{constant: token, pattern: tokens.At(i-1).Is("LIKE", "GLOB")}
		if c.field = fieldBefore(tokens, i); c.field == "" {
			c.field = fieldAfter(tokens, i)
		}
		if c.field != "" {
			found = append(found, c)
		}
	}
	return found
}

func endsArrow(tokens sandbox.Tokens, at int) bool {
	return tokens.At(at).Is(">") && tokens.At(at-1).Is(">", "-")
}

// operatorLength counts the tokens of a test for equality that begins at a place, going by step. It is 0 if there is none.
func operatorLength(tokens sandbox.Tokens, at, step int) int {
	var parts []string
	for ; tokens.At(at).Is("=", "!", "<", ">", "IS", "NOT", "IN", "LIKE", "GLOB"); at += step {
		parts = append(parts, strings.ToUpper(tokens[at].Text))
	}
	if step < 0 {
		slices.Reverse(parts)
	}
	tests := []string{"=", "==", "!=", "<>", "IS", "ISNOT", "IN", "NOTIN", "LIKE", "NOTLIKE", "GLOB", "NOTGLOB"}
	if !slices.Contains(tests, strings.Join(parts, "")) {
		return 0
	}
	return len(parts)
}

func fieldBefore(tokens sandbox.Tokens, constant int) string {
	at := constant - 1
	for tokens.At(at).Is(",") {
		at -= 2
	}
	if tokens.At(at).Is("(") && tokens.At(at-1).Is("IN") {
		at--
	}
	length := operatorLength(tokens, at, -1)
	if length == 0 {
		return ""
	}
	return fieldAt(tokens, at-length)
}

func fieldAfter(tokens sandbox.Tokens, constant int) string {
	length := operatorLength(tokens, constant+1, 1)
	at := constant + 1 + length
	if length == 0 || tokens.At(constant-1).Is("|") || tokens.At(at-1).Is("LIKE", "GLOB") {
		return ""
	}
	for tokens.At(at + 1).Is(".") {
		at += 2
	}
	if tokens.At(at+1).Is("-") && endsArrow(tokens, at+3) {
		at += 4
	}
	return fieldAt(tokens, at)
}

// fieldAt gives the column that ends at a place, or the last part of a path into JSON.
func fieldAt(tokens sandbox.Tokens, at int) string {
	if tokens.At(at).Is(")") && tokens.At(at-1).Kind == sandbox.String && strings.HasPrefix(tokens[at-1].Text, "$.") {
		at--
	}
	token := tokens.At(at)
	switch {
	case token.Kind == sandbox.String && (endsArrow(tokens, at-1) || strings.HasPrefix(token.Text, "$.")):
		return token.Text[strings.LastIndex(token.Text, ".")+1:]
	case token.Kind == sandbox.String, token.Kind == sandbox.Mark:
		return ""
	}
	return strings.ToLower(token.Text)
}
