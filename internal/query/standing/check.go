package standing

import (
	"context"
	"sync"

	"shelfd/internal/config"
	"shelfd/internal/fault"
)

const maxValidQueries = 1000

// validQueries remembers the SQL that compiled, because every change of any setting checks every query.
type validQueries struct {
	mutex sync.Mutex
	known map[string]bool
}

// Check compiles each declared query, and places the first mistake at its entry.
func (e *Engine) Check(c config.Config) error {
	e.valid.mutex.Lock()
	defer e.valid.mutex.Unlock()
	if e.valid.known == nil || len(e.valid.known) > maxValidQueries {
		e.valid.known = map[string]bool{}
	}
	return config.QueryList.Each(c, func(q config.Query) error {
		if e.valid.known[q.SQL] {
			return nil
		}
		if err := e.compile(q.SQL); err != nil {
			message, fix := fault.Parts(err)
			cause := fault.From(err)
			return config.Wrong("sql", "in the query %s, %s", q.Name, message).WithFix("%s", fix).
				WithReason(cause.Reason, cause.Subject)
		}
		e.valid.known[q.SQL] = true
		return nil
	})
}

func (e *Engine) compile(sql string) error {
	p, err := parse(sql)
	if err != nil {
		return err
	}
	r, err := openRelation(context.Background(), e.archive, p, e.inputOf(p, nil))
	if err == nil {
		r.close()
	}
	return err
}
