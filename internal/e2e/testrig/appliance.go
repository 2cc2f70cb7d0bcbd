package testrig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

// Token is the administrator's token of every Appliance.
const Token = "test-token-0123456789abcdef"

// PresenceReader declares the on-change reader that Publisher.Presence speaks for.
const PresenceReader = "[[reader]]\nname = \"p\"\nprofile = \"generic-presence\"\ntopic = \"readers/p/#\"\n"

// Appliance is the real binary, with a config and a data directory of its own.
type Appliance struct {
	*Process
	Port, BrokerPort int
	Config, DataDir  string
	// Binary and Env may be changed before Start.
	Binary string
	Env    []string

	t testing.TB
}

// NewAppliance writes a config for the site "test". more is further top-level keys, then tables.
func NewAppliance(t testing.TB, more string) *Appliance {
	t.Helper()
	dir := t.TempDir()
	a := &Appliance{
		t: t, Port: FreePort(t), BrokerPort: FreePort(t), Binary: Binary(t), Env: []string{"SHELFD_TOKEN=" + Token},
		Config: filepath.Join(dir, "shelfd.toml"), DataDir: filepath.Join(dir, "data"),
	}
	a.Configure(more)
	return a
}

// Serve is NewAppliance and Start.
func Serve(t testing.TB, more string) *Appliance {
	t.Helper()
	return NewAppliance(t, more).Start()
}

// Configure rewrites the config, for the next Start.
func (a *Appliance) Configure(more string) {
	text := fmt.Sprintf("site = \"test\"\ndata_dir = %q\nlisten = %q\nbroker.listen = %q\n%s\n", a.DataDir, Address(a.Port), Address(a.BrokerPort), more)
	require.NoError(a.t, os.WriteFile(a.Config, []byte(text), 0o600))
}

// Start runs serve and waits until it is ready. Call it again after Stop or Kill.
func (a *Appliance) Start() *Appliance {
	a.t.Helper()
	a.Launch()
	a.Await("serve is ready", func() bool { return strings.Contains(a.Log(), "shelfd is at") })
	return a
}

// Launch runs serve and does not wait.
func (a *Appliance) Launch() { a.Process = Start(a.t, a.command("serve")) }

func (a *Appliance) command(args ...string) *exec.Cmd {
	command := exec.Command(a.Binary, append(slices.Clone(args), "--config", a.Config)...)
	command.Env = append(os.Environ(), a.Env...)
	return command
}

// Try runs a command on the appliance's config.
func (a *Appliance) Try(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	command := a.command(args...)
	command.Stdout = &out
	command.Stderr = &errs
	_ = command.Run() // the status tells
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// Run runs a command that must succeed, and gives its output.
func (a *Appliance) Run(args ...string) string {
	a.t.Helper()
	stdout, stderr, status := a.Try(args...)
	require.Zero(a.t, status, "shelfd %v: %s", args, stderr)
	return stdout
}

// URL is the address of a path.
func (a *Appliance) URL(path string) string { return "http://" + Address(a.Port) + path }

// Request calls the API as the administrator.
func (a *Appliance) Request(method, path, body string) (status int, reply string) {
	a.t.Helper()
	request, err := http.NewRequest(method, a.URL(path), strings.NewReader(body))
	require.NoError(a.t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	require.NoError(a.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	return response.StatusCode, string(text)
}

// Must is Request for a call that must succeed.
func (a *Appliance) Must(method, path, body string) string {
	a.t.Helper()
	status, reply := a.Request(method, path, body)
	require.Less(a.t, status, http.StatusMultipleChoices, "%s %s: %s", method, path, reply)
	return reply
}

// GetJSON decodes the reply to a GET that must succeed.
func GetJSON[Reply any](a *Appliance, path string) (reply Reply) {
	a.t.Helper()
	require.NoError(a.t, json.Unmarshal([]byte(a.Must(http.MethodGet, path, "")), &reply))
	return reply
}

// Events gives the stored events of the given kinds, or all of them.
func (a *Appliance) Events(kinds ...events.Kind) (found []events.Event) {
	a.t.Helper()
	for after := ""; ; {
		page := GetJSON[struct{ Events []events.Event }](a, "/api/v1/events?limit=1000"+after).Events
		if len(page) == 0 {
			return found
		}
		after = "&after=" + page[len(page)-1].ID
		for _, event := range page {
			if len(kinds) == 0 || slices.Contains(kinds, event.Kind) {
				found = append(found, event)
			}
		}
	}
}

// Expect waits for at least count events of a kind, and gives all of that kind.
func (a *Appliance) Expect(kind events.Kind, count int) (found []events.Event) {
	a.t.Helper()
	a.Await(fmt.Sprintf("%d %s events", count, kind), func() bool {
		found = a.Events(kind)
		return len(found) >= count
	})
	return found
}
