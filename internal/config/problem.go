package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Problem is a wrong setting. Its text gives the cause and the mend.
type Problem struct {
	// Table is empty for a top-level key. Entry counts from 1, and is 0 outside a list.
	Table string
	Entry int
	Key   string
	Text  string
}

// Wrong makes a Problem with a key. Word it as "cause; mend".
func Wrong(key, format string, args ...any) error {
	return &Problem{Key: key, Text: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string {
	if name := strings.Trim(p.Table+"."+p.Key, "."); name != "" {
		return name + ": " + p.Text
	}
	return p.Text
}

// path is the key's place as origin.lines records it.
func (p *Problem) path() string {
	table := p.Table
	if p.Entry > 0 {
		table += "." + strconv.Itoa(p.Entry)
	}
	return strings.Trim(table+"."+p.Key, ".")
}

func inTable(table string, err error) error { return inEntry(table, 0, err) }

func inEntry(table string, entry int, err error) error {
	if err == nil {
		return nil
	}
	var problem *Problem
	if !errors.As(err, &problem) {
		problem = &Problem{Text: err.Error()}
	}
	problem.Table, problem.Entry = table, entry
	return problem
}

func first(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
