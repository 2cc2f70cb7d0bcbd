package sqldest

import (
	"errors"
	"strings"

	"github.com/go-sql-driver/mysql"

	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

const mysqlPacketTooLarge = 1153

func (d *Database) explain(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*send.Failure](err); ok {
		return failure
	}
	fault := d.options.Target.Explain(err)
	failure := &send.Failure{Code: send.CodeBusy, Message: fault.Message, Mend: fault.Fix}
	switch class := fault.Code; {
	case errors.Is(err, mysql.ErrPktTooLarge) || remotedb.ErrorNumber(err) == mysqlPacketTooLarge:
		failure.Remedy, failure.Code = send.Split, send.CodeTooLarge
		failure.Mend = "Raise the server's max_allowed_packet and release the destination, or skip the event."
	case class == remotedb.BadData || class == remotedb.Duplicate || refusesRow(err):
		failure.Remedy, failure.Code, failure.Mend = send.Split, send.CodeEventRefused, send.MendEvent
	case class == remotedb.Unreachable:
		failure.Code = send.CodeUnreachable
	case class == remotedb.Untrusted:
		failure.Code = send.CodeCertificate
	case class == remotedb.TimedOut:
		failure.Remedy, failure.Code, failure.Mend = send.Shrink, send.CodeTimeout, send.MendWait
	case class == remotedb.Conflict:
		failure.Mend = "shelfd keeps trying. If it lasts, look for long transactions on the server, and at shelfd tx list."
	case readOnlyForNow(err):
	case class == remotedb.BadLogin || class == remotedb.Denied:
		failure.Remedy, failure.Code = send.Block, send.CodeCredentials
	case class == remotedb.NoDatabase || class == remotedb.NoTable || class == remotedb.BadSQL || remotedb.SQLState(err) == "0A000":
		failure.Remedy, failure.Code = send.Block, send.CodeSetup
	case strings.Contains(fault.Message, "max_prepared_transactions") || strings.Contains(fault.Message, "number of prepared transactions"):
		failure.Mend = "Raise max_prepared_transactions on the server, and restart it."
	}
	return failure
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

func badSetup(message, mend string) error {
	return &send.Failure{Remedy: send.Block, Code: send.CodeSetup, Message: message, Mend: mend}
}

// quoted makes a literal of a branch id, which cannot be a bound parameter.
func quoted(branch string) string { return "'" + strings.ReplaceAll(branch, "'", "''") + "'" }
