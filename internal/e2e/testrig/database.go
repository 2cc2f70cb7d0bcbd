package testrig

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/remotedb"
)

// Database is a running PostgreSQL, MySQL or MariaDB server, or a pooler.
type Database struct {
	*Process
	Port int
	// URL is the server as a config names it. Its user may do anything and has no password.
	URL string
	// DB is a pool for the test's own statements. It outlives restarts.
	DB *sql.DB

	launch func() *Process
	crash  func(*Process)
}

func (d *Database) open(t testing.TB) *Database {
	t.Helper()
	target, err := remotedb.Parse(d.URL)
	require.NoError(t, err)
	d.DB, err = target.Open(remotedb.Options{MaxConnections: 4})
	require.NoError(t, err)
	// A kept connection would be a dead one after a restart.
	d.DB.SetMaxIdleConns(0)
	d.start(t)
	t.Cleanup(func() { require.NoError(t, d.DB.Close()) })
	return d
}

func (d *Database) start(t testing.TB) {
	t.Helper()
	process := d.launch()
	d.Process = process
	t.Cleanup(func() { d.crash(process) })
	d.Await("the database answers", func() bool { return d.DB.Ping() == nil })
}

// Kill ends the server with no clean shutdown, so that it must recover at its next start.
func (d *Database) Kill() { d.crash(d.Process) }

// Restart kills the server if it runs, and starts it on the same port and data.
func (d *Database) Restart() {
	d.Kill()
	d.start(d.t)
}

// Exec runs statements one by one, and fails the test if the server refuses any.
func (d *Database) Exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		_, err := d.DB.Exec(statement)
		require.NoError(d.t, err, statement)
	}
}

// Column gives the values of a query of one column, as text. NULL is empty.
func (d *Database) Column(query string) ([]string, error) {
	rows, err := d.DB.Query(query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value sql.NullString
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value.String)
	}
	return values, rows.Err()
}
