package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// StartMariaDB starts a new server with the database "test". Each option is as mariadbd takes it.
func StartMariaDB(t testing.TB, options ...string) *Database {
	t.Helper()
	install := Program(t, "mariadb-install-db")
	server := Program(t, "mariadbd")
	// A socket's path must be shorter than the test's own directory may be.
	home, err := os.MkdirTemp("", "shelfd-mariadb-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(home, "data"), "--tmpdir=" + home,
		"--innodb-log-file-size=8M", "--innodb-buffer-pool-size=16M", "--skip-name-resolve",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	output, err := exec.Command(install, slices.Concat(common, []string{"--auth-root-authentication-method=normal"})...).CombinedOutput()
	require.NoError(t, err, string(output))

	d := &Database{Port: FreePort(t), crash: (*Process).Kill}
	d.URL = fmt.Sprintf("mysql://root@%s/test", Address(d.Port))
	listen := []string{fmt.Sprintf("--port=%d", d.Port), "--bind-address=127.0.0.1", "--socket=" + filepath.Join(home, "socket")}
	d.launch = func() *Process { return Start(t, exec.Command(server, slices.Concat(common, listen, options)...)) }
	return d.open(t)
}
