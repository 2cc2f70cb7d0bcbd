package sandbox

import (
	"context"
	"errors"
	"regexp"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"shelfd/internal/fault"
)

// The codes of a statement's own faults.
const (
	CodeBadSQL   = "bad_sql"
	CodeRefused  = "not_allowed"
	CodeTimedOut = "timed_out"
	CodeTooLarge = "too_large"
)

const faultField = "sql"

// Fault makes an error that is the statement's own, and not the machine's.
func Fault(code, format string, args ...any) *fault.Error {
	return fault.New(fault.Unusable, code, format, args...).WithField(faultField)
}

// IsFault reports whether err was made by Fault, so that running the statement again would not help.
func IsFault(err error) bool { return err != nil && fault.From(err).Field == faultField }

// Wrong makes the fault of a statement that is badly written.
func Wrong(format string, args ...any) *fault.Error { return Fault(CodeBadSQL, format, args...) }

// TooLarge makes the fault of a statement that passes a limit.
func TooLarge(format string, args ...any) *fault.Error {
	return Fault(CodeTooLarge, format, args...).WithFix("ask for fewer rows or columns")
}

func refused(what string) error {
	return Fault(CodeRefused, "%s is not allowed", what).
		WithFix("write one SELECT over events, products and the tables of sources")
}

// driverWords matches what the driver puts around SQLite's message.
var driverWords = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)

func (c *Conn) explain(ctx context.Context, err error) error {
	failure, isSQLite := errors.AsType[*sqlite.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Fault(CodeTimedOut, "the statement ran out of time").
			WithFix("narrow it, and check that each join has its condition")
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
	case sqlite3.SQLITE_NOMEM:
		return TooLarge("the statement needs more than %d MiB of memory", maxHeapBytes>>20)
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_RANGE:
		return mistake(driverWords.ReplaceAllString(failure.Error(), ""))
	}
	return err
}
