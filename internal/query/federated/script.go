package federated

import (
	"cmp"
	"slices"
	"strings"

	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

// maxStatements bounds a script.
const maxStatements = 1000

// Verb is what a statement does to its table.
type Verb string

// The verbs.
const (
	Insert Verb = "insert"
	Update Verb = "update"
	Delete Verb = "delete"
)

// statement is an INSERT, UPDATE or DELETE, cut into its clauses. SQLite never runs it,
// only a SELECT of the rows that it changes, so nothing local can be written.
type statement struct {
	verb Verb
	// table is as the source's settings list it.
	source, table string
	alias         string
	// columns are those that get values. An INSERT with none means all.
	columns []string
	// values has an UPDATE's expression for each column.
	values []string
	// with and from are empty if left out. rows is an INSERT's SELECT or VALUES.
	with, rows, from, where string
}

// parser reads one statement from the front of its tokens.
type parser struct {
	text string
	left sandbox.Tokens
}

// parseScript gives the statements, and all their tokens.
func parseScript(text string, sources []config.Source) (script []statement, all sandbox.Tokens, err error) {
	split, err := sandbox.SplitScript(text)
	if err != nil {
		return nil, nil, err
	}
	if len(split) > maxStatements {
		return nil, nil, sandbox.Wrong("there are more than %d statements", maxStatements).
			WithFix("change many rows in one, with VALUES or FROM")
	}
	for i, tokens := range split {
		p := parser{text, tokens}
		parsed, err := p.statement(sources)
		if err != nil {
			return nil, nil, inStatement(i, len(split), err)
		}
		script = append(script, parsed)
		all = append(all, tokens...)
	}
	return script, all, sandbox.CheckNames(all)
}

func (p *parser) statement(sources []config.Source) (s statement, err error) {
	if p.left.At(0).Is("WITH") {
		s.with = p.source(p.until("INSERT", "UPDATE", "DELETE", "SELECT", "VALUES")) + " "
	}
	first := p.left.At(0)
	switch {
	case find(p.left, "RETURNING") >= 0:
		return s, notAllowed("RETURNING is not supported", "read the rows with a query afterwards")
	case first.Is("REPLACE"), p.left.At(1).Is("OR"), p.left.At(find(p.left, "CONFLICT") - 1).Is("ON"):
		return s, notAllowed("REPLACE, OR and ON CONFLICT are not supported",
			"write an UPDATE, and then an INSERT of the rows that are missing")
	case p.take("INSERT", "INTO"):
		s.verb = Insert
	case p.take("UPDATE"):
		s.verb = Update
	case p.take("DELETE", "FROM"):
		s.verb = Delete
	case first.Is("BEGIN", "COMMIT", "END", "ROLLBACK"):
		return s, notAllowed("the statements are already one transaction", "remove "+strings.ToUpper(first.Text))
	default:
		return s, notAllowed("only INSERT INTO, UPDATE and DELETE FROM can be run as a write", "run a SELECT without --write")
	}
	if err := p.target(&s, sources); err != nil {
		return s, err
	}
	switch s.verb {
	case Insert:
		return s, p.insertion(&s)
	case Update:
		if err := p.assignments(&s); err != nil {
			return s, err
		}
	}
	return s, p.condition(&s)
}

func notAllowed(why, fix string) error {
	return sandbox.Fault(sandbox.CodeRefused, "%s", why).WithFix("%s", fix)
}

func (p *parser) target(s *statement, sources []config.Source) error {
	schema := p.left.At(0)
	name := p.left.At(2)
	at := slices.IndexFunc(sources, func(source config.Source) bool { return schema.Names(source.Name) })
	if at < 0 || !p.left.At(1).Is(".") {
		return notAllowed("only a source's table can be written, and never the archive", "name it as source.table")
	}
	source := sources[at]
	listed := slices.IndexFunc(source.Tables, func(table string) bool { return name.Names(localName(table)) })
	switch {
	case !source.Writable:
		return notAllowed("the source "+source.Name+" is not writable", "set writable = true in its settings")
	case listed < 0:
		return notAllowed("the source "+source.Name+" lists no table "+name.Text, "add it to the source's tables")
	}
	s.source = source.Name
	s.table = source.Tables[listed]
	p.left = p.left[3:]
	// Without AS, a last word could be a misspelt WHERE.
	if p.take("AS") || !p.left.At(0).Is("SET", "WHERE") && p.left.At(1).Is("SET", "WHERE") {
		alias, err := p.name()
		s.alias = alias
		return err
	}
	return nil
}

func (p *parser) insertion(s *statement) (err error) {
	if p.take("(") {
		if s.columns, err = p.names(); err != nil {
			return err
		}
	}
	if !p.left.At(0).Is("VALUES", "SELECT", "WITH") {
		return p.expected("VALUES or SELECT")
	}
	s.rows = p.source(p.left)
	return nil
}

func (p *parser) assignments(s *statement) error {
	if !p.take("SET") {
		return p.expected("SET")
	}
	for more := true; more; more = p.take(",") {
		if err := p.assignment(s); err != nil {
			return err
		}
	}
	if p.take("FROM") {
		s.from = "(" + p.source(p.until("WHERE")) + "), "
	}
	return nil
}

func (p *parser) assignment(s *statement) (err error) {
	columns := make([]string, 1)
	if p.take("(") {
		columns, err = p.names()
	} else {
		columns[0], err = p.name()
	}
	if err != nil {
		return err
	}
	if !p.take("=") {
		return p.expected("=")
	}
	value := p.until(",", "FROM", "WHERE")
	if len(value) == 0 || value[0].Is("SELECT", "VALUES", "WITH") {
		return sandbox.Wrong("%s is given no value", columns[0]).WithFix("write one, with a SELECT in parentheses")
	}
	s.columns = append(s.columns, columns...)
	if len(columns) == 1 {
		s.values = append(s.values, "("+p.source(value)+")")
		return nil
	}
	return p.rowValue(s, len(columns), value)
}

// rowValue takes apart the right side of (a, b) = (…), which is a list or a SELECT.
func (p *parser) rowValue(s *statement, width int, value sandbox.Tokens) error {
	if !value[0].Is("(") || find(value[1:], ")") != len(value)-2 {
		return sandbox.Wrong("%d columns are given one value", width).WithFix("put theirs in parentheses")
	}
	query := p.source(value[1 : len(value)-1])
	if !value[1].Is("SELECT", "VALUES", "WITH") {
		query = "SELECT " + query
	}
	names := numbered(width)
	for _, name := range names {
		s.values = append(s.values,
			`(WITH "of values" (`+strings.Join(names, ", ")+`) AS (`+query+`) SELECT `+name+` FROM "of values")`)
	}
	return nil
}

func (p *parser) condition(s *statement) error {
	if len(p.left) == 0 {
		return nil
	}
	if !p.take("WHERE") {
		return p.expected("WHERE")
	}
	if len(p.left) == 0 || p.left[0].Is("SELECT", "VALUES", "WITH") {
		return p.expected("a condition")
	}
	s.where = " WHERE (" + p.source(p.left) + ")"
	return nil
}

// names reads a list up to its closing parenthesis.
func (p *parser) names() (names []string, err error) {
	for more := true; more; more = p.take(",") {
		name, err := p.name()
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if !p.take(")") {
		return nil, p.expected(")")
	}
	return names, nil
}

func (p *parser) name() (string, error) {
	next := p.left.At(0)
	if len(p.left) == 0 || next.Kind == sandbox.Mark || next.Kind == sandbox.String {
		return "", p.expected("a name")
	}
	p.left = p.left[1:]
	return next.Text, nil
}

func (p *parser) expected(what string) error {
	return sandbox.Wrong("%s was expected at %s", what, cmp.Or(p.left.At(0).Text, "the end")).
		WithFix("correct the statement, which is in SQLite's dialect")
}

// take skips the words, if they come next.
func (p *parser) take(words ...string) bool {
	for i, word := range words {
		if !p.left.At(i).Is(word) {
			return false
		}
	}
	p.left = p.left[len(words):]
	return true
}

// until takes the tokens before the first of the words, or all that are left.
func (p *parser) until(words ...string) sandbox.Tokens {
	end := find(p.left, words...)
	if end < 0 {
		end = len(p.left)
	}
	taken := p.left[:end]
	p.left = p.left[end:]
	return taken
}

// source gives tokens as they were written, but for names in double quotes. SQLite takes
// a misspelt one for text, and WHERE "stat" <> 'open' would then hold for every row.
func (p *parser) source(tokens sandbox.Tokens) string {
	var written strings.Builder
	for i, token := range tokens {
		if i > 0 {
			written.WriteString(p.text[tokens[i-1].End:token.Start])
		}
		if token.Kind == sandbox.Quoted {
			written.WriteString(" `" + strings.ReplaceAll(token.Text, "`", "``") + "` ")
		} else {
			written.WriteString(p.text[token.Start:token.End])
		}
	}
	return written.String()
}

// find gives the place of the first of the words that stands outside parentheses, or -1.
func find(tokens sandbox.Tokens, words ...string) int {
	depth := 0
	for i, token := range tokens {
		isOperator := token.Is("FROM") && tokens.At(i-1).Is("DISTINCT")
		switch {
		case depth == 0 && token.Is(words...) && !isOperator:
			return i
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		}
	}
	return -1
}
