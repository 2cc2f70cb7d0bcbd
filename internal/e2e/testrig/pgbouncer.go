package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const pgbouncerConfig = `[databases]
postgres = host=127.0.0.1 port=%d user=shop
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
`

// StartPgBouncer puts a pooler in transaction mode before a PostgreSQL server. All its
// clients share one connection, so each meets whatever another leaves on the session.
func StartPgBouncer(t testing.TB, server *Database) *Database {
	t.Helper()
	pooler := Program(t, "pgbouncer")
	// The test's own directory is closed to the user that the pooler may have to run as.
	home, err := os.MkdirTemp("", "shelfd-pgbouncer-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })

	d := &Database{Port: FreePort(t), crash: (*Process).Kill}
	d.URL = fmt.Sprintf("postgres://shop@%s/postgres?sslmode=disable", Address(d.Port))
	config := filepath.Join(home, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, pgbouncerConfig, server.Port, d.Port), 0o644))
	d.launch = func() *Process { return Start(t, unprivileged(t, exec.Command(pooler, config), home)) }
	return d.open(t)
}
