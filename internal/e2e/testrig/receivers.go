package testrig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// receiver finds a program where .ci/run puts those that Debian lacks.
func receiver(t testing.TB, name string) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	return Program(t, name, filepath.Join(cache, "shelfd-ci", "receivers", "bin"))
}

// StartNtfy starts a notification server that takes anyone, and gives its host:port.
func StartNtfy(t testing.TB) string {
	t.Helper()
	port := FreePort(t)
	// An empty config keeps out the machine's own, which may name a server upstream.
	server := Start(t, exec.Command(receiver(t, "ntfy"), "serve", "--config", os.DevNull, "--listen-http", Address(port)))
	server.Await("ntfy listens", func() bool { return Listening(port) })
	return Address(port)
}

// StartMailpit starts a mail server that passes nothing on, and gives its host:port for SMTP and for its API.
// login is the user:password that it asks for, and each option is as mailpit takes it.
func StartMailpit(t testing.TB, login string, options ...string) (smtp, api string) {
	t.Helper()
	smtpPort := FreePort(t)
	apiPort := FreePort(t)
	command := exec.Command(receiver(t, "mailpit"), "--smtp", Address(smtpPort), "--listen", Address(apiPort),
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns", "--smtp-auth-allow-insecure")
	command.Args = append(command.Args, options...)
	command.Env = []string{"MP_SMTP_AUTH=" + login}
	server := Start(t, command)
	server.Await("Mailpit listens", func() bool { return Listening(smtpPort) && Listening(apiPort) })
	return Address(smtpPort), Address(apiPort)
}
