package remotedb

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// Class is a kind of failure that means the same on every server. It serves as a fault's stable code.
type Class string

// The classes of failure.
const (
	Unreachable Class = "unreachable"
	TimedOut    Class = "timed_out"
	Untrusted   Class = "untrusted_certificate"
	BadLogin    Class = "bad_login"
	Denied      Class = "denied"
	NoDatabase  Class = "no_database"
	NoTable     Class = "no_table"
	BadSQL      Class = "bad_sql"
	// Conflict is a serialization failure, a deadlock or a lock wait: the same work may pass next time.
	Conflict  Class = "conflict"
	Duplicate Class = "duplicate"
	// BadData is a value or row that the server will never take.
	BadData Class = "bad_data"
	// Exhausted is a server out of disk, memory or connections.
	Exhausted Class = "exhausted"
	Other     Class = "failed"
)

// Mend says what a person can do about the failure.
func (c Class) Mend() string {
	switch c {
	case Unreachable:
		return "Check the host and port in the URL, and that the server runs and accepts connections from this device."
	case TimedOut:
		return "Check the server's load and the network, or ask for less."
	case Untrusted:
		return "Name the server as its certificate does, and give its authority's file as sslrootcert in the URL."
	case BadLogin:
		return "Check the user name and password in the URL, and that this user may connect from this device."
	case Denied:
		return "Grant the user the right that the message names."
	case NoDatabase:
		return "Create the database, or correct its name in the URL."
	case NoTable:
		return "Check the table's name, its schema and its letter case."
	case BadSQL:
		return "Correct the statement; the server's own client shows where it goes wrong."
	case Conflict:
		return "Try again. If it persists, look for long transactions on the server."
	case Duplicate, BadData:
		return "Check the table's column types and constraints."
	case Exhausted:
		return "Free disk space, memory or connections on the server."
	}
	return "See the server's log."
}

// Fault is a failure in words that are safe to show. It unwraps to the driver's error.
type Fault struct {
	Code    Class  `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`

	cause error
}

func (f *Fault) Error() string { return f.Message }
func (f *Fault) Unwrap() error { return f.cause }

// Explain classes an error, which must not be nil, and takes the password out of it.
func (t *Target) Explain(err error) *Fault {
	class := Classify(err)
	message := strings.Join(strings.Fields(err.Error()), " ")
	if errors.Is(err, context.DeadlineExceeded) {
		message = "no answer in time from " + t.shown
	}
	return &Fault{Code: class, Message: t.Redact(message), Mend: class.Mend(), cause: err}
}

// SQLState is a PostgreSQL server's code for the error, or empty.
func SQLState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// ErrorNumber is a MySQL server's number for the error, or zero.
func ErrorNumber(err error) int {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return int(refusal.Number)
	}
	return 0
}

// Classify tells the class of an error from either driver or from the network.
func Classify(err error) Class {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Code
	}
	if state := SQLState(err); state != "" {
		return classOfState(state)
	}
	if number := ErrorNumber(err); number != 0 {
		return classOfNumber(number)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Untrusted
	}
	network, isNetwork := errors.AsType[net.Error](err)
	_, isConnect := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case isNetwork && network.Timeout():
		return TimedOut
	case isNetwork || isConnect || isBrokenLink(err):
		return Unreachable
	}
	return Other
}

func isBrokenLink(err error) bool {
	for _, sign := range []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, mysql.ErrInvalidConn, pgconn.ErrConnClosed} {
		if errors.Is(err, sign) {
			return true
		}
	}
	return false
}

func classOfState(state string) Class {
	switch state {
	case "57014":
		return TimedOut
	case "42501", "25006":
		return Denied
	case "3D000":
		return NoDatabase
	case "42P01", "3F000":
		return NoTable
	case "55P03":
		return Conflict
	case "23505":
		return Duplicate
	}
	switch state[:min(2, len(state))] {
	case "08", "57":
		return Unreachable
	case "28":
		return BadLogin
	case "40":
		return Conflict
	case "22", "23":
		return BadData
	case "42":
		return BadSQL
	case "53":
		return Exhausted
	}
	return Other
}

func classOfNumber(number int) Class {
	switch number {
	case 1053, 1152, 1158, 1159, 1160, 1161, 1927:
		return Unreachable
	case 1317, 1969, 3024:
		return TimedOut
	case 1045, 1130, 1698:
		return BadLogin
	case 1044, 1142, 1143, 1227, 1290, 1792:
		return Denied
	case 1049:
		return NoDatabase
	case 1146:
		return NoTable
	case 1052, 1054, 1064, 1305:
		return BadSQL
	case 1205, 1213, 1613, 1614:
		return Conflict
	case 1062:
		return Duplicate
	case 1048, 1264, 1265, 1292, 1364, 1366, 1406, 1452, 3140, 3819, 4025:
		return BadData
	case 1021, 1037, 1040, 1114, 1203, 1226:
		return Exhausted
	}
	return Other
}
