package standing

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shelfd/internal/query/sandbox"
)

const (
	maxWindows = 8
	// maxWindowEvents bounds both a ROWS window and what a RANGE window may come to hold.
	maxWindowEvents = 1_000_000
	day             = 24 * time.Hour
	maxRange        = 31 * day

	windowFix = "write events [ROWS 100] or events [RANGE 10 SECONDS]"
)

// stream says which rows of a changing result are emitted.
type stream string

const (
	inserted stream = "ISTREAM"
	deleted  stream = "DSTREAM"
	whole    stream = "RSTREAM"
)

// plan is a parsed standing query.
type plan struct {
	stream stream
	// tokens are those of the SELECT, in text.
	text   string
	tokens sandbox.Tokens
	// uses says where each of the windows is written.
	windows []extent
	uses    []windowUse
	// onReads marks a query whose windows hold reads, and not events.
	onReads bool
	// readsProducts and readsClock mark a result that may change while its windows do not.
	readsProducts, readsClock bool
}

// extent is a window's size: either rows or span.
type extent struct {
	rows int64
	span time.Duration
	// kinds, if not nil, are the only kinds of event that the query takes from this window.
	kinds []string
}

func (e extent) takes(kind string) bool { return e.kinds == nil || slices.Contains(e.kinds, kind) }

func parse(text string) (*plan, error) {
	tokens, err := sandbox.Split(text)
	if err != nil {
		return nil, err
	}
	if !tokens.At(0).Is(string(inserted), string(deleted), string(whole)) || !tokens.At(1).Is("(") {
		return nil, sandbox.Wrong("a standing query starts with ISTREAM, DSTREAM or RSTREAM").
			WithFix("write ISTREAM(SELECT … FROM events [RANGE 10 SECONDS] …)")
	}
	if closing(tokens, 1) != len(tokens)-1 || len(tokens) == 3 {
		return nil, sandbox.Wrong("the parentheses after %s do not hold the query", tokens[0].Text).
			WithFix("put the whole SELECT inside them")
	}
	p := &plan{stream: stream(strings.ToUpper(tokens[0].Text)), text: text, tokens: tokens[2 : len(tokens)-1]}
	if err := sandbox.CheckSelect(p.tokens); err != nil {
		return nil, err
	}
	p.readsProducts = p.tokens.Mention("products", "catalog", "catalog_shown", "catalog_mark")
	p.readsClock = readsClock(p.tokens)
	return p, p.findWindows()
}

func (p *plan) findWindows() error {
	for i := 0; i < len(p.tokens); i++ {
		use, found, err := windowAt(p.tokens, i)
		if err != nil {
			return err
		}
		if found {
			p.windows = append(p.windows, use.extent)
			p.uses = append(p.uses, use)
			i += len(use.tokens) - 1
		}
	}
	p.onReads = slices.ContainsFunc(p.uses, windowUse.onReads)
	switch {
	case len(p.windows) == 0:
		return sandbox.Wrong("the query has no window").WithFix(windowFix)
	case len(p.windows) > maxWindows:
		return sandbox.Wrong("the query has more than %d windows", maxWindows).WithFix("split the query")
	case slices.ContainsFunc(p.uses, func(use windowUse) bool { return use.onReads() != p.onReads }):
		return sandbox.Wrong("the query watches both events and reads").WithFix("write one query for each")
	case slices.ContainsFunc(p.windows, func(w extent) bool { return w.rows > int64(p.windowLimit()) }):
		return sandbox.Wrong("a window of reads is too long").WithFix("choose from 1 to %d rows", maxWindowReads)
	}
	return nil
}

func (p *plan) windowLimit() int {
	if p.onReads {
		return maxWindowReads
	}
	return maxWindowEvents
}

// inBounds takes a whole window: ?1 is the last seq, and ?2, ?3… are the seqs before each window.
const inBounds = "seq > ?%d AND seq <= ?1"

// windowEdits put a subquery of temp.held in the place of each window. condition is given the number of its low bound.
func (p *plan) windowEdits(condition string) (edits []edit) {
	for i, use := range p.uses {
		subquery := "(SELECT * FROM temp.held WHERE " + fmt.Sprintf(condition, i+2) + ")"
		edits = append(edits, replacing(use.tokens, subquery+" AS "+sandbox.Quote(use.alias)+" "))
	}
	return edits
}

// windowUse is one "events [window] alias" in a query.
type windowUse struct {
	extent
	alias  string
	tokens sandbox.Tokens
}

func (use windowUse) onReads() bool { return use.tokens[0].Names("reads") }

var windowStart = regexp.MustCompile(`(?i)^\s*(rows|range)\s`)

func windowAt(tokens sandbox.Tokens, at int) (use windowUse, found bool, err error) {
	token := tokens[at]
	before := tokens.At(at - 1)
	if token.Kind == sandbox.Bracketed && windowStart.MatchString(token.Text) {
		return use, false, sandbox.Wrong("the window [%s] does not follow events", token.Text).WithFix(windowFix)
	}
	if token.Names("stock") && before.Is("FROM", "JOIN") && !namesSubquery(tokens, "stock") {
		return use, false, sandbox.Wrong("a standing query cannot read stock").
			WithFix("watch the events of the kind stock_count, as the example low-stock does")
	}
	if !token.Names("events") && !token.Names("reads") || !before.Is("FROM", "JOIN", ",", "(") {
		return use, false, nil
	}
	table := strings.ToLower(token.Text)
	// The alias may stand before the window or after it.
	alias, last := aliasAfter(tokens, at, table)
	window := tokens.At(last + 1)
	if window.Kind != sandbox.Bracketed {
		if before.Is("FROM", "JOIN") && !namesSubquery(tokens, table) {
			err = sandbox.Wrong("%s needs a window", table).WithFix("%s", strings.ReplaceAll(windowFix, "events", table))
		}
		return use, false, err
	}
	use.alias, last = aliasAfter(tokens, last+1, alias)
	use.tokens = tokens[at : last+1]
	use.extent, err = parseExtent(window.Text)
	if err == nil && !use.onReads() {
		use.kinds, err = kindsTaken(tokens, last+1, use.alias)
	}
	return use, err == nil, err
}

// namesSubquery finds WITH name AS (…), which needs no window.
func namesSubquery(tokens sandbox.Tokens, name string) bool {
	for i, token := range tokens {
		if token.Names(name) && tokens.At(i-1).Is("WITH", "RECURSIVE", ",") && tokens.At(i+1).Is("AS", "(") &&
			tokens.Mention("WITH") {
			return true
		}
	}
	return false
}

func aliasAfter(tokens sandbox.Tokens, at int, otherwise string) (alias string, last int) {
	switch next := tokens.At(at + 1); {
	case next.Is("AS") && at+2 < len(tokens) && tokens[at+2].Kind != sandbox.Mark:
		return tokens[at+2].Text, at + 2
	case next.Kind == sandbox.Quoted,
		next.Kind == sandbox.Word && !endsWhere(next) &&
			!next.Is("AS", "WHERE", "JOIN", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "ON", "USING", "FROM"):
		return next.Text, at + 1
	}
	return otherwise, at
}

var (
	rowsForm  = regexp.MustCompile(`(?i)^\s*rows\s+(\d+)\s*$`)
	rangeForm = regexp.MustCompile(`(?i)^\s*range\s+(\d+(?:\.\d+)?)\s*([a-z]+)\s*$`)
)

func parseExtent(text string) (extent, error) {
	if parts := rowsForm.FindStringSubmatch(text); parts != nil {
		rows, err := strconv.ParseInt(parts[1], 10, 64)
		if err != nil || rows < 1 || rows > maxWindowEvents {
			return extent{}, sandbox.Wrong("[%s] is out of range", text).
				WithFix("choose from 1 to %d rows", maxWindowEvents)
		}
		return extent{rows: rows}, nil
	}
	parts := rangeForm.FindStringSubmatch(text)
	if parts == nil {
		return extent{}, sandbox.Wrong("[%s] is not a window", text).WithFix(windowFix)
	}
	unit := unitOf(parts[2])
	if unit == 0 {
		return extent{}, sandbox.Wrong("%s is not a unit of time", parts[2]).
			WithFix("use MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS")
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // too many digits give infinity, which is out of range
	span := count * float64(unit)
	if span < float64(time.Millisecond) || span > float64(maxRange) {
		return extent{}, sandbox.Wrong("[%s] is out of range", text).
			WithFix("choose from 1 millisecond to %d days", maxRange/day)
	}
	return extent{span: time.Duration(span)}, nil
}

func unitOf(word string) time.Duration {
	switch strings.ToLower(word) {
	case "ms", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "second", "seconds":
		return time.Second
	case "m", "min", "minute", "minutes":
		return time.Minute
	case "h", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	}
	return 0
}

// closing gives the place of the parenthesis that closes the one at opening.
func closing(tokens sandbox.Tokens, opening int) int {
	depth := 0
	for i := opening; i < len(tokens); i++ {
		if tokens[i].Is("(") {
			depth++
		} else if tokens[i].Is(")") {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens)
}

// readsColumn errs towards yes. A column that is not read need not be copied.
func (p *plan) readsColumn(name string) bool {
	tokens := p.tokens
	for i, token := range tokens {
		all := token.Is("*") && tokens.At(i-1).Is("SELECT", "DISTINCT", "ALL", ",", ".")
		if all || token.Is("NATURAL") || strings.EqualFold(token.Text, name) {
			return true
		}
	}
	return false
}

func readsClock(tokens sandbox.Tokens) bool {
	for i, token := range tokens {
		withoutArguments := tokens.At(i+1).Is("(") && tokens.At(i+2).Is(")")
		if token.Kind == sandbox.String && strings.EqualFold(token.Text, "now") ||
			token.Is("CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP") ||
			token.Is("strftime") && tokens.At(i+3).Is(")") ||
			token.Is("date", "time", "datetime", "julianday", "unixepoch") && withoutArguments {
			return true
		}
	}
	return false
}
