package config

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
)

func TestAWrongActionIsRefusedAtItsKey(t *testing.T) {
	const on, to = "on = [\"picked_up\"]\n", "url = \"udp://10.0.0.7:5000\"\n"
	for text, want := range map[string]string{
		to:                                      "action.on: nothing sets",
		to + `on = ["pickedup"]`:                `"pickedup" is nothing that happens`,
		to + `on = ["daily:25:00"]`:             "weekly:mon:09:00",
		to + `on = ["weekly:someday:09:00"]`:    "nothing that happens",
		on + `url = "udp://10.0.0.7"`:           "a host and a port",
		on + `url = "http://{{.shelf}}/a"`:      "a fixed host",
		on + `url = "http://a{{.shelf}}"`:       "a fixed host",
		on + `url = "ftp://a:hush@b"`:           `"ftp://a:xxxxx@b"`,
		on + to + `headers = ["A: b"]`:          "only with http",
		on + to + `quiet_hours = "22-7"`:        "22:00-07:00",
		on + to + `expires_after = "2d"`:        "out of range",
		on + "url='http://a'\nheaders=['hush']": "number 1 is not a header",
	} {
		_, err := parse("shelfd.toml", []byte("[[action]]\nname = \"a\"\n"+text))
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hush")
	}
}

func TestAnActionShowsNoSecret(t *testing.T) {
	t.Setenv("KEY", "hush/hush")
	c, err := parse("shelfd.toml", []byte("[[action]]\nname='a'\non=['idle']\nurl='http://u:${env:KEY}@a/b'\nheaders=['X-Pin: ${env:KEY}']"))
	require.NoError(t, err)
	require.Equal(t, "http://u:hush%2Fhush@a/b", string(c.Actions[0].URL))
	require.Equal(t, "X-Pin: hush/hush", string(c.Actions[0].Headers[0]))

	for _, address := range []Receiver{
		c.Actions[0].URL, "smtp://me@shop.example:hush@mail.example:587/?to=a@b.example", "ntfy://:hush@ntfy.example/shop",
		"slack://hook:hush-hush-hush@webhook", "discord://hush@123", "telegram://1:hush@telegram?chats=@shop", "gotify://a/hush", "mqtt://a:x/hush@b",
		"https://hooks.slack.com/services/hush/hush", "http://ha:8123/api/webhook/hush", "https://a/b?sku={{.product.sku}}&api_key=hush",
	} {
		action := Action{Name: "a", URL: address, Headers: c.Actions[0].Headers}
		text, err := json.Marshal(action)
		require.NoError(t, err)
		require.NotContains(t, string(text), "hush")

		var shown Action
		require.NoError(t, json.Unmarshal(text, &shown))
		kept, err := ActionList.KeepSecrets(Lists{Actions: []Action{action}}, shown)
		require.NoError(t, err)
		require.Equal(t, action, kept)
	}
	const open = "http://a:8080/{{.shelf}}?barcode={{.product.gtin}}&from=a@b.example"
	require.Equal(t, open, Receiver(open).String())
	require.Equal(t, "Content-Type: application/json", Header("Content-Type: application/json").String())
}

func TestAnActionsSecretsStayWithTheirServer(t *testing.T) {
	saved := Lists{Actions: []Action{{Name: "a", URL: "https://u:hush@one/x", Headers: []Header{"A: first", "B: second"}}}}
	kept, err := ActionList.KeepSecrets(saved, Action{Name: "a", URL: "https://u:xxxxx@one/y?to=b", Headers: []Header{"b: xxxxx"}})
	require.NoError(t, err)
	require.Equal(t, Action{Name: "a", URL: "https://u:hush@one/y?to=b", Headers: []Header{"B: second"}}, kept)

	for field, edits := range map[string][]Action{
		"url":     {{URL: "https://u:xxxxx@two/x"}, {URL: "http://u:xxxxx@one/x"}, {URL: "https://one/xxxxx?key=xxxxx"}},
		"headers": {{URL: "https://two/x", Headers: []Header{"A: xxxxx"}}, {URL: "https://one/x", Headers: []Header{"C: xxxxx"}}},
	} {
		for _, edited := range edits {
			edited.Name = "a"
			_, err := ActionList.KeepSecrets(saved, edited)
			require.Error(t, err, edited.URL)
			require.Equal(t, [2]string{CodeMaskedSecret, field}, [2]string{fault.From(err).Code, fault.From(err).Field})
		}
	}
}

func TestAScheduleComesOnceADayThroughSummerTime(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	for trigger, want := range map[Trigger]int{"daily:02:30": 364, "daily:01:30": 364, "weekly:sun:02:30": 52} {
		schedule, ok := trigger.Schedule()
		require.True(t, ok)
		now := time.Date(2026, 1, 1, 12, 0, 0, 0, zone)
		mark := schedule.Latest(now)
		times := 0
		for range 364 * 48 {
			now = now.Add(30 * time.Minute)
			if latest := schedule.Latest(now); latest.After(mark) {
				mark = latest
				times++
			}
		}
		require.Equal(t, want, times, trigger)
	}
}

func TestQuietHoursMayCrossMidnight(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC) }
	for hours, want := range map[QuietHours][]int{"22:00-02:00": {0, 1, 22, 23}, "12:00-14:00": {12, 13}, "": nil} {
		var covered []int
		for hour := range 24 {
			if hours.Cover(at(hour)) {
				covered = append(covered, hour)
			}
		}
		require.Equal(t, want, covered)
	}
}

func FuzzAnActionsText(f *testing.F) {
	f.Add("weekly:mon:09:00", "http://a:b@c/{{.d}}?key=e", "22:00-07:00")
	f.Fuzz(func(t *testing.T, trigger, address, quiet string) {
		action := Action{On: []Trigger{Trigger(trigger)}, URL: Receiver(address), QuietHours: QuietHours(quiet)}
		if action.Check() != nil {
			return
		}
		kept, ok := Receiver(action.URL.String()).withSecretsOf(action.URL)
		require.True(t, ok)
		require.Equal(t, action.URL, kept)
		if schedule, timed := action.On[0].Schedule(); timed {
			require.WithinDuration(t, time.Now(), schedule.Latest(time.Now()), 8*day)
		}
	})
}
