package config

import (
	"errors"
	"strconv"
	"strings"

	"shelfd/internal/fault"
)

// CodeWrongSetting is the code of every Problem.
const CodeWrongSetting = "wrong_setting"

// Problem is a wrong setting: a fault.Error whose Field is the key, and the table in which that key stands.
type Problem struct {
	Err *fault.Error
	// Table is empty for a top-level key.
	Table string
	// Entry counts from 1, and is 0 outside a list.
	Entry int
}

// Wrong refuses the value of a key. It formats as fmt.Errorf does.
func Wrong(key, format string, args ...any) *Problem {
	return &Problem{Err: fault.New(fault.Unusable, CodeWrongSetting, format, args...).WithField(key)}
}

// WrongBecause refuses the value of a key in the words of another error, and keeps its fix.
func WrongBecause(key string, err error) *Problem {
	known := fault.From(err)
	return Wrong(key, "%s", known.Message).WithFix("%s", known.Fix).WithReason(known.Reason, known.Subject)
}

// WithFix gives a copy that says what to do.
func (p Problem) WithFix(format string, args ...any) *Problem {
	p.Err = p.Err.WithFix(format, args...)
	return &p
}

// WithReason gives a copy for which pages have words of their own.
func (p Problem) WithReason(reason, subject string) *Problem {
	p.Err = p.Err.WithReason(reason, subject)
	return &p
}

// In gives a copy whose key stands in a table.
func (p Problem) In(table string) *Problem {
	p.Table = table
	return &p
}

func (p *Problem) Error() string {
	if name := strings.Trim(p.Table+"."+p.Err.Field, "."); name != "" {
		return name + ": " + p.Err.Error()
	}
	return p.Err.Error()
}

func (p *Problem) Unwrap() error { return p.Err }

// path is the key's place as origin.lines records it.
func (p *Problem) path() string {
	table := p.Table
	if p.Entry > 0 {
		table += "." + strconv.Itoa(p.Entry)
	}
	return strings.Trim(table+"."+p.Err.Field, ".")
}

// asProblem takes any error for a wrong setting. The Field of a fault.Error names the key.
func asProblem(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	return WrongBecause(fault.From(err).Field, err)
}

func inTable(table string, err error) error {
	if err == nil {
		return nil
	}
	return asProblem(err).In(table)
}
