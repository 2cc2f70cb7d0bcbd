package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// NoPreparedTransactions is the setting with which PostgreSQL comes.
const NoPreparedTransactions = "max_prepared_transactions=0"

// StartPostgres starts a new server that allows prepared transactions. Each setting is name=value.
func StartPostgres(t testing.TB, settings ...string) *Database {
	t.Helper()
	initdb, err := filepath.EvalSymlinks(Program(t, "initdb", "/usr/lib/postgresql/*/bin"))
	require.NoError(t, err)
	// The test's own directory is closed to the user that the server may have to run as.
	home, err := os.MkdirTemp("", "shelfd-postgres-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	data := filepath.Join(home, "data")

	create := exec.Command(initdb, "-D", data, "-U", "shop", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	output, err := unprivileged(t, create, home).CombinedOutput()
	require.NoError(t, err, string(output))

	d := &Database{Port: FreePort(t), crash: crashPostgres}
	d.URL = fmt.Sprintf("postgres://shop@%s/postgres?sslmode=disable", Address(d.Port))
	arguments := []string{"-D", data, "-p", strconv.Itoa(d.Port), "-h", "127.0.0.1", "-k", home}
	for _, setting := range append([]string{"max_prepared_transactions=20", "fsync=off", "shared_buffers=16MB"}, settings...) {
		arguments = append(arguments, "-c", setting)
	}
	d.launch = func() *Process {
		return Start(t, unprivileged(t, exec.Command(filepath.Join(filepath.Dir(initdb), "postgres"), arguments...), home))
	}
	return d.open(t)
}

// crashPostgres uses the immediate shutdown, which is a crash that takes the
// server's children along. After kill -9 they would go on serving for a while.
func crashPostgres(server *Process) {
	server.Signal(syscall.SIGQUIT)
	server.Wait()
}
