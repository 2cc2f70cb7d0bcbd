package sandbox

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The codes of a Fault.
const (
	CodeBadSQL   = "bad_sql"
	CodeRefused  = "not_allowed"
	CodeTimedOut = "timed_out"
	CodeTooLarge = "too_large"
)

// Fault is a statement's own failure. Other errors are the machine's.
type Fault struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

func (f *Fault) Error() string { return f.Message + "; " + f.Mend }

// Wrong makes the Fault of a statement that is badly written.
func Wrong(mend, format string, args ...any) *Fault {
	return &Fault{CodeBadSQL, fmt.Sprintf(format, args...), mend}
}

// TooLarge makes the Fault of a statement that passes a limit.
func TooLarge(format string, args ...any) *Fault {
	return &Fault{CodeTooLarge, fmt.Sprintf(format, args...), "ask for fewer rows or columns"}
}

func refused(what string) *Fault {
	return &Fault{CodeRefused, what + " is not allowed", "write one SELECT over events, products and the tables of sources"}
}

// driverWords matches what the driver puts around SQLite's message.
var driverWords = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)

func (c *Conn) explain(ctx context.Context, err error) error {
	failure, isSQLite := errors.AsType[*sqlite.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &Fault{CodeTimedOut, "the statement ran out of time", "narrow it, and check that each join has its condition"}
	case ctx.Err() != nil:
		return ctx.Err()
	case c.guard.denied != "":
		return refused(c.guard.denied)
	case !isSQLite:
		return err
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_TOOBIG:
		return TooLarge("a value is larger than %d MiB", maxValueBytes>>20)
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_RANGE:
		return mistake(driverWords.ReplaceAllString(failure.Error(), ""))
	}
	return err
}

func mistake(message string) *Fault {
	if strings.HasPrefix(message, "no such table") {
		return Wrong("use events, products or, outside standing queries, source.table for a table that the source lists", "%s", message)
	}
	return Wrong("correct the statement, which is in SQLite's dialect", "%s", message)
}
