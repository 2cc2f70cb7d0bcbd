package forward

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
)

func TestCommandsWorkWithAndWithoutServe(t *testing.T) {
	hq := newReceiver(t, "hq")
	appliance := testrig.NewAppliance(t, fmt.Sprintf("[[destination]]\nname = \"hq\"\nurl = %q", string(hq.destination.URL)))
	archive := openShop(t, appliance.DataDir, "test")
	archive.add(20, events.Sold)
	archive.close()
	run := func(args ...string) (status Status) {
		require.NoError(t, json.Unmarshal([]byte(appliance.Run(append([]string{"destination", "--json"}, args...)...)), &status))
		return status
	}

	require.Equal(t, queue.Blocked, run("block", "hq").State)
	appliance.Start().Kill()
	status := run("list")
	require.Equal(t, queue.Blocked, status.State)
	require.EqualValues(t, 20, status.Backlog)
	require.Equal(t, "hq works\n", appliance.Run("destination", "test", "hq"))

	appliance.Start()
	run("release", "hq")
	hq.requireWhole(t, 20)
	testrig.WaitFor(t, "the backlog is gone", func() bool { return caughtUp(run("list")) })
	require.Zero(t, appliance.Stop())
	require.EqualValues(t, 5, run("rewind", "hq", "--from", "16").Backlog)

	for problem, args := range map[string][]string{
		"no destination of that name": {"destination", "block", "nowhere"},
		"nothing to skip":             {"destination", "skip", "hq"},
		"no event has the seq":        {"destination", "rewind", "hq", "--from", "99"},
		"no transaction of that id":   {"tx", "commit", "nothing"},
	} {
		_, message, exit := appliance.Try(args...)
		require.Equal(t, 1, exit, args)
		require.Contains(t, message, problem)
	}
}

func TestADestinationIsTriedBeforeItIsSaved(t *testing.T) {
	hq := newReceiver(t, "hq")
	elsewhere := newReceiver(t, "hq")
	for _, r := range []*receiver{hq, elsewhere} {
		r.answerBy(func(_ http.ResponseWriter, r *http.Request, _ []delivered) int {
			if r.Header.Get("Authorization") != "Bearer s3cret" {
				return http.StatusUnauthorized
			}
			return http.StatusOK
		})
	}
	appliance := testrig.Serve(t, "")
	entry := func(r *receiver, token string) string {
		return fmt.Sprintf(`{"name":"hq","url":%q,"token":%q}`, string(r.destination.URL), token)
	}
	try := func(body string) string { return appliance.Must(http.MethodPost, "/api/v1/destinations/test", body) }
	require.Contains(t, try(entry(hq, "wrong")), "destination_credentials")
	require.JSONEq(t, `{"ok":true}`, try(entry(hq, "s3cret")))

	appliance.Must(http.MethodPut, "/api/v1/settings/destinations/hq", entry(hq, "s3cret"))
	require.Contains(t, appliance.Must(http.MethodGet, "/api/v1/destinations", ""), `"state":"online"`)
	require.JSONEq(t, `{"ok":true}`, try(entry(hq, "xxxxx")), "a masked token stands for the stored one")
	for _, route := range [][2]string{{"POST", "/api/v1/destinations/test"}, {"PUT", "/api/v1/settings/destinations/hq"}} {
		status, reply := appliance.Request(route[0], route[1], entry(elsewhere, "xxxxx"))
		require.Equal(t, http.StatusUnprocessableEntity, status, "but only at its own host")
		require.Contains(t, reply, `"field":"token"`)
	}

	status, reply := appliance.Request(http.MethodPost, "/api/v1/destinations/test", `{"name":"hq","url":"ftp://hq.example"}`)
	require.Equal(t, http.StatusUnprocessableEntity, status)
	require.Contains(t, reply, `"field":"url"`)
}
