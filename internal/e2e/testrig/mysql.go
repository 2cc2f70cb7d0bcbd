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

// StartMySQL starts a new MySQL 8 server with the database "test". Each option is as mysqld takes it.
func StartMySQL(t testing.TB, options ...string) *Database {
	t.Helper()
	// The mysqld on Debian's path is MariaDB, so only the place where .ci/run puts MySQL counts.
	cache, _ := os.UserCacheDir()
	server := Program(t, filepath.Join(cache, "shelfd-ci", "mysql", "bin", "mysqld"))
	// A socket's path must be shorter than the test's own directory may be.
	home, err := os.MkdirTemp("", "shelfd-mysql-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(home, "data"), "--tmpdir=" + home,
		"--innodb-redo-log-capacity=8M", "--innodb-buffer-pool-size=32M", "--innodb-doublewrite=OFF",
		"--innodb-flush-method=nosync", "--performance-schema=OFF", "--skip-log-bin",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	script := filepath.Join(home, "init.sql")
	const setUp = "CREATE DATABASE test;\nCREATE USER root@'%';\nGRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;\n"
	require.NoError(t, os.WriteFile(script, []byte(setUp), 0o600))
	initialize := []string{"--initialize-insecure", "--init-file=" + script}
	output, err := exec.Command(server, slices.Concat(common, initialize)...).CombinedOutput()
	require.NoError(t, err, string(output))

	d := &Database{Port: FreePort(t), crash: (*Process).Kill}
	d.URL = fmt.Sprintf("mysql://root@%s/test", Address(d.Port))
	listen := []string{
		fmt.Sprintf("--port=%d", d.Port), "--bind-address=127.0.0.1", "--socket=" + filepath.Join(home, "socket"),
		"--mysqlx=OFF", "--skip-name-resolve",
	}
	d.launch = func() *Process { return Start(t, exec.Command(server, slices.Concat(common, listen, options)...)) }
	return d.open(t)
}
