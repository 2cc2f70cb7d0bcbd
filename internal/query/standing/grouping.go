package standing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shelfd/internal/query/sandbox"
)

// grouping is a grouped query, cut in two so that neither half reads a whole group.
type grouping struct {
	relation *relation
	// window is the place of the window whose events are grouped.
	window     int
	keys       int
	aggregates []aggregate
	// terms gives, for each row that some new events make: its seq, its group's key, and what it gives each aggregate.
	terms *sandbox.Statement
	// oneGroup is the query itself, shown only a few events of one group. Its counts and sums are parameters.
	// After the bounds come the seqs of those events, the key, and a value for each aggregate.
	oneGroup *sandbox.Statement
}

func (r *relation) prepareGroups(ctx context.Context, p *plan, s shape) (start func() evaluator, err error) {
	from := p.renderAlone(s.core.from)
	keys, ok := s.keys(func(name string) bool {
		_, err := r.prepare(ctx, "SELECT "+strictName(name)+" FROM "+from, 1)
		return err == nil
	})
	g := &grouping{relation: r, window: s.window, keys: len(keys), aggregates: s.core.aggregates()}
	if !ok || slices.ContainsFunc(g.aggregates, func(a aggregate) bool { return a.newTally() == nil }) {
		return nil, sandbox.Wrong("the groups cannot be kept up row by row")
	}
	if g.terms, err = r.prepare(ctx, p.termsSQL(s, keys, from), maxWindowEvents); err != nil {
		return nil, err
	}
	g.oneGroup, err = r.prepare(ctx, p.oneGroupSQL(s, keys), maxResultRows)
	return g.start, err
}

// renderAlone renders a part of the query for use outside it, where a name that it cannot see must be an error.
func (p *plan) renderAlone(tokens sandbox.Tokens) string {
	edits := p.windowEdits(inBounds)
	for i, token := range tokens {
		if token.Kind == sandbox.Quoted {
			edits = append(edits, replacing(tokens[i:i+1], strictName(token.Text)))
		}
	}
	return p.render(tokens, edits...)
}

// strictName avoids double quotes, in which SQLite takes an unknown name for a text.
func strictName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (p *plan) termsSQL(s shape, keys []sandbox.Tokens, from string) string {
	columns := []string{sandbox.Quote(p.uses[s.window].alias) + ".seq"}
	for _, key := range keys {
		columns = append(columns, p.renderAlone(key))
	}
	for _, a := range s.core.aggregates() {
		columns = append(columns, p.termSQL(a))
	}
	sql := "SELECT " + strings.Join(columns, ", ") + " FROM " + from
	if len(s.core.where) > 0 {
		sql += " WHERE " + p.renderAlone(s.core.where)
	}
	return sql
}

func (p *plan) oneGroupSQL(s shape, keys []sandbox.Tokens) string {
	seqs := len(p.windows) + 2
	// The + keeps the planner from walking the window.
	edits := p.windowEdits(fmt.Sprintf("seq IN (SELECT value FROM json_each(?%d)) AND +seq > ?%%d AND +seq <= ?1", seqs))
	if s.joined && len(keys) > 0 {
		edits = append(edits, p.keepingToKey(s.core, keys, seqs+1)...)
	}
	for i, a := range s.core.aggregates() {
		if !a.picksARow() {
			// The count keeps the SELECT an aggregate one.
			edits = append(edits, replacing(a.call, fmt.Sprintf(" iif(count(*) >= 0, ?%d, NULL) ", seqs+1+len(keys)+i)))
		}
	}
	for _, c := range s.core.columns {
		if c.alias == "" && len(aggregatesIn(c.expression)) > 0 {
			edits = append(edits, following(c.expression, " AS "+sandbox.Quote(p.render(c.expression))+" "))
		}
	}
	return p.render(p.tokens, edits...)
}

// keepingToKey leaves out the rows that a joined event gives to other groups.
func (p *plan) keepingToKey(b block, keys []sandbox.Tokens, firstParameter int) []edit {
	tests := make([]string, len(keys))
	for i, key := range keys {
		tests[i] = fmt.Sprintf("(%s) IS ?%d", p.render(key), firstParameter+i)
	}
	condition := strings.Join(tests, " AND ")
	if len(b.where) == 0 {
		return []edit{following(b.from, " WHERE "+condition+" ")}
	}
	return []edit{replacing(b.where, " ("+p.render(b.where)+") AND "+condition+" ")}
}
