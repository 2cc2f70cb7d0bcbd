package remotedb

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
)

// The codes of a failure. Each means the same on every server.
const (
	Unreachable = "unreachable"
	TimedOut    = "timed_out"
	Untrusted   = "untrusted_certificate"
	BadLogin    = "bad_login"
	Denied      = "denied"
	NoDatabase  = "no_database"
	NoTable     = "no_table"
	BadSQL      = "bad_sql"
	// Conflict is a serialization failure, a deadlock or a lock wait: the same work may pass next time.
	Conflict  = "conflict"
	Duplicate = "duplicate"
	// BadData is a value or row that the server will never take.
	BadData = "bad_data"
	// Exhausted is a server out of disk, memory or connections.
	Exhausted = "exhausted"
	// TooLarge is a row that a Reader will not take.
	TooLarge = "too_large"
	// NoRollback is a table whose changes could not be taken back.
	NoRollback = "no_rollback"
	Other      = "failed"
)

var fixes = map[string]string{
	Unreachable: "Check the host and port in the URL, and that the server runs and accepts connections from this device.",
	TimedOut:    "Check the server's load and the network, or ask for less.",
	Untrusted: "Give the authority's file as sslrootcert in the URL. " +
		"Name the server as its certificate does, or add sslmode=verify-ca to accept any name.",
	BadLogin:   "Check the user name and password in the URL, and that this user may connect from this device.",
	Denied:     "Grant the user the right that the message names.",
	NoDatabase: "Create the database, or correct its name in the URL.",
	NoTable:    "Check the table's name, its schema and its letter case.",
	BadSQL:     "Correct the statement; the server's own client shows where it goes wrong.",
	Conflict:   "Try again. If it persists, look for long transactions on the server.",
	Duplicate:  "Check the table's column types and constraints.",
	BadData:    "Check the table's column types and constraints.",
	Exhausted:  "Free disk space, memory or connections on the server.",
	Other:      "See the server's log.",
}

// Explain gives an error, which must not be nil, its code and its fix, and takes the password out of it.
// The result unwraps to the driver's error.
func (t *Target) Explain(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	code := Classify(err)
	message := strings.Join(strings.Fields(err.Error()), " ")
	if errors.Is(err, context.DeadlineExceeded) {
		message = "no answer in time from " + t.shown
	}
	explained := fault.Error{Kind: fault.Remote, Code: code, Message: redact.Text(message, t.password), Fix: fixes[code]}
	return explained.WithCause(err)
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

// Classify gives the code of an error from either driver or from the network.
func Classify(err error) string {
	if state := SQLState(err); state != "" {
		return codeOfState(state)
	}
	if number := ErrorNumber(err); number != 0 {
		return codeOfNumber(number)
	}
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	if unverified || unknownAuthority {
		return Untrusted
	}
	network, isNetwork := errors.AsType[net.Error](err)
	_, isConnect := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case isNetwork && network.Timeout():
		return TimedOut
	case isNetwork || isConnect || isBrokenConnection(err):
		return Unreachable
	}
	return Other
}

func isBrokenConnection(err error) bool {
	signs := []error{
		io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, mysql.ErrInvalidConn, pgconn.ErrConnClosed,
	}
	return slices.ContainsFunc(signs, func(sign error) bool { return errors.Is(err, sign) })
}

func codeOfState(state string) string {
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
	case "22", "23", "P0":
		return BadData
	case "42":
		return BadSQL
	case "53":
		return Exhausted
	}
	return Other
}

func codeOfNumber(number int) string {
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
	case 1048, 1264, 1265, 1292, 1364, 1366, 1406, 1451, 1452, 1644, 3140, 3819, 4025:
		return BadData
	case 1021, 1037, 1040, 1114, 1203, 1226:
		return Exhausted
	}
	return Other
}
