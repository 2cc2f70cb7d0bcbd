package sqldest

import (
	"errors"
	"strings"

	"github.com/go-sql-driver/mysql"

	"shelfd/internal/fault"
	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

const (
	mysqlPacketTooLarge    = 1153
	postgresNotSupported   = "0A000"
	postgresUntranslatable = "22P05"

	fixEncoding = "Use a database that was created with ENCODING 'UTF8'."
)

// ErrMayNotList means that the user lacks the right to see prepared branches, which only a commit group needs.
var ErrMayNotList = send.Fail(send.Block, send.CodeSetup,
	"a commit group needs the right XA_RECOVER_ADMIN, which this user lacks",
	"Run GRANT XA_RECOVER_ADMIN ON *.* TO the user, then release the destination.")

func (d *Database) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, remotedb.ErrMayNotList):
		return ErrMayNotList
	case errors.Is(err, remotedb.ErrCannotPrepare):
		return badSetup(remotedb.ErrCannotPrepare.Message,
			"Set max_prepared_transactions to at least the number of stores, restart PostgreSQL, then release the destination.")
	case errors.Is(err, remotedb.ErrBranchHeld):
		return send.Fail(send.Retry, send.CodeBusy, remotedb.ErrBranchHeld.Message, remotedb.ErrBranchHeld.Fix)
	}
	if failure, ok := errors.AsType[*send.Failure](err); ok {
		return failure
	}
	cause := d.target.Explain(err)
	remedy, code, fix := classify(err, cause)
	return send.Fail(remedy, code, cause.Message, fix)
}

// classify says what a database's error means for a delivery. What it does not know is retried.
func classify(err error, cause *fault.Error) (remedy send.Remedy, code, fix string) {
	switch {
	case errors.Is(err, mysql.ErrPktTooLarge), remotedb.ErrorNumber(err) == mysqlPacketTooLarge:
		return send.Split, send.CodeTooLarge,
			"Raise the server's max_allowed_packet and release the destination, or skip the event."
	case remotedb.SQLState(err) == postgresUntranslatable:
		return send.Split, send.CodeEventRefused, fixEncoding + " Until then, skip the event."
	case refusesRow(err):
		return send.Split, send.CodeEventRefused, send.FixEvent
	case readOnlyForNow(err):
		return send.Retry, send.CodeBusy, cause.Fix
	case remotedb.SQLState(err) == postgresNotSupported:
		return send.Block, send.CodeSetup, cause.Fix
	}
	switch cause.Code {
	case remotedb.BadData, remotedb.Duplicate:
		return send.Split, send.CodeEventRefused, send.FixEvent
	case remotedb.Unreachable:
		return send.Retry, send.CodeUnreachable, cause.Fix
	case remotedb.Untrusted:
		return send.Retry, send.CodeCertificate, cause.Fix
	case remotedb.TimedOut:
		return send.Shrink, send.CodeTimeout, send.FixWait
	case remotedb.Conflict:
		return send.Retry, send.CodeBusy,
			"shelfd keeps trying. If it lasts, look for long transactions on the server, and at shelfd tx list."
	case remotedb.BadLogin, remotedb.Denied:
		return send.Block, send.CodeCredentials, cause.Fix
	case remotedb.NoDatabase, remotedb.NoTable, remotedb.BadSQL:
		return send.Block, send.CodeSetup, cause.Fix
	}
	// PostgreSQL has no code of its own for this.
	if strings.Contains(cause.Message, "max_prepared_transactions") ||
		strings.Contains(cause.Message, "number of prepared transactions") {
		return send.Retry, send.CodeBusy, "Raise max_prepared_transactions on the server, and restart it."
	}
	return send.Retry, send.CodeBusy, cause.Fix
}

// refusesRow reports an error that a trigger raised, or that one row's values caused.
func refusesRow(err error) bool {
	state := remotedb.SQLState(err)
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		state = string(refusal.SQLState[:])
	}
	switch state[:min(2, len(state))] {
	case "21", "22", "23", "44", "45", "P0":
		return true
	}
	return false
}

// readOnlyForNow reports a standby, which is what a client meets during a failover.
func readOnlyForNow(err error) bool {
	number := remotedb.ErrorNumber(err)
	return remotedb.SQLState(err) == "25006" || number == 1290 || number == 1792
}

func badSetup(message, fix string) error {
	return send.Fail(send.Block, send.CodeSetup, message, fix)
}
