package config

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
)

// edit does what a page does: it reads the masked entry, changes some keys and sends it back.
func edit[E Entry](t *testing.T, list List[E], stored E, changes string) (E, error) {
	shown, err := json.Marshal(stored)
	require.NoError(t, err)
	var edited E
	require.NoError(t, json.Unmarshal(shown, &edited))
	require.NoError(t, json.Unmarshal([]byte(changes), &edited))
	var lists Lists
	list.Put(&lists, stored)
	return list.KeepSecrets(lists, edited)
}

// requireAsks holds each change against the key that must be given again, or "" for none.
func requireAsks[E Entry](t *testing.T, list List[E], stored E, keys map[string]string) {
	t.Helper()
	for changes, key := range keys {
		_, err := edit(t, list, stored, changes)
		if key == "" {
			require.NoError(t, err, changes)
			continue
		}
		require.True(t, fault.HasCode(err, CodeMaskedSecret), "%s: %v", changes, err)
		require.Equal(t, key, fault.From(err).Field, changes)
	}
}

func TestAStoredSecretGoesToNoNewServer(t *testing.T) {
	requireAsks(t, DestinationList, Destination{URL: "https://a.example/in", Token: "t", HMACSecret: "s"}, map[string]string{
		`{"url":"https://b.example/in"}`:                              "token",
		`{"url":"https://a.example:8443/in"}`:                         "token",
		`{"url":"http://a.example/in"}`:                               "token",
		`{"url":"https://a.example@b.example/in"}`:                    "token",
		`{"url":"https://b.example/in","token":"new"}`:                "hmac_secret",
		`{"url":"https://b.example/in","token":"t","hmac_secret":""}`: "",
		`{"url":"https://A.example/elsewhere"}`:                       "",
	})
	requireAsks(t, DestinationList, Destination{URL: "mqtt://u:p@a.example", Failover: []string{"b.example"}}, map[string]string{
		`{"failover":["b.example","c.example"]}`:                  "url",
		`{"failover":["c.example"],"url":"mqtt://u:p@a.example"}`: "",
		`{"failover":[]}`:                    "",
		`{"url":"mqtt://u:xxxxx@c.example"}`: "url",
	})
	requireAsks(t, DestinationList, Destination{URL: "https://a.example", CertFile: "c.pem", KeyFile: "k.pem"}, map[string]string{
		`{"url":"https://b.example"}`:                        "key_file",
		`{"url":"https://b.example","key_file":"other.pem"}`: "",
		`{"url":"https://a.example/in"}`:                     "",
	})
	requireAsks(t, SourceList, Source{URL: "https://a.example/{gtin}?api_key=k", Token: "t"}, map[string]string{
		`{"url":"https://b.example/{gtin}?api_key=xxxxx"}`: "url",
		`{"url":"https://b.example/{gtin}?api_key=k"}`:     "token",
		`{"cache_for":"1h"}`:                               "",
	})
	requireAsks(t, SourceList, Source{URL: "postgres://u:p@a.example/erp?sslmode=require"}, map[string]string{
		`{"url":"postgres://u:xxxxx@a.example/erp?sslmode=disable"}`: "url",
	})
	requireAsks(t, ReaderList, Reader{URL: "mqtts://a.example", Password: "p", ControlURL: "https://root:p@r.example"}, map[string]string{
		`{"url":"mqtt://a.example"}`:                     "password",
		`{"url":"mqtts://b.example","password":"new"}`:   "",
		`{"control_url":"https://root:xxxxx@s.example"}`: "control_url",
		`{"url":""}`: "",
	})
	requireAsks(t, ReaderList, Reader{Password: "p"}, map[string]string{`{"url":"mqtt://a.example"}`: "password"})
	requireAsks(t, ReaderList, Reader{PasswordSHA256: "00"}, map[string]string{`{"url":"mqtt://a.example"}`: ""})
}

func TestAMaskedSecretKeepsItsValueAtItsOwnServer(t *testing.T) {
	stored := Destination{URL: "http://a.example/in?token=hush", Token: "t", HMACSecret: "s"}
	kept, err := edit(t, DestinationList, stored, `{"hmac_secret":"new"}`)
	require.NoError(t, err)
	require.Equal(t, Destination{URL: stored.URL, Token: "t", HMACSecret: "new"}, kept)

	kept, err = edit(t, DestinationList, stored, `{"url":"https://a.example/other"}`)
	require.NoError(t, err)
	require.Equal(t, stored.Token, kept.Token)
}
