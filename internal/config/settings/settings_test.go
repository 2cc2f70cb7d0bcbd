package settings_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/store"
)

const declaredHQ = "[[destination]]\nname = \"hq\"\nurl = \"https://hq.example/\"\n"

func open(t *testing.T, archive *store.Store, text string, checks ...settings.Check) (*settings.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shelfd.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := config.Load(path)
	require.NoError(t, err)
	return settings.Open(t.Context(), file, archive, checks...)
}

func mustOpen(t *testing.T, archive *store.Store, text string) *settings.Settings {
	t.Helper()
	s, err := open(t, archive, text)
	require.NoError(t, err)
	return s
}

func TestBrowserSettingsApplyAtOnceAndLast(t *testing.T) {
	archive := testrig.OpenStore(t)
	s := mustOpen(t, archive, declaredHQ)
	var applied config.Config
	s.Watch(func(c config.Config) { applied = c })
	entry := config.Destination{Name: "db", URL: "postgres://shop:hush@db.example/shop"}
	require.NoError(t, settings.Put(t.Context(), s, config.DestinationList, entry))
	require.NoError(t, s.SetStore(t.Context(), config.Store{Currency: "JPY"}))
	require.Len(t, applied.Destinations, 2)

	s = mustOpen(t, archive, declaredHQ)
	found, _ := settings.Find(s, config.DestinationList, "db")
	require.Equal(t, entry.URL, found.URL)
	require.Equal(t, "JPY", s.Current().Currency)
	require.NoError(t, settings.Delete(t.Context(), s, config.DestinationList, "db"))
	require.ErrorIs(t, settings.Delete(t.Context(), s, config.DestinationList, "db"), settings.ErrNotFound)
}

func TestWhatTheFileDeclaresIsReadOnly(t *testing.T) {
	s := mustOpen(t, testrig.OpenStore(t), "currency = \"EUR\"\n"+declaredHQ)
	require.ErrorIs(t, settings.Put(t.Context(), s, config.DestinationList, config.Destination{Name: "hq", URL: "https://other.example/"}), settings.ErrDeclared)
	require.ErrorIs(t, settings.Delete(t.Context(), s, config.DestinationList, "hq"), settings.ErrDeclared)
	require.ErrorIs(t, s.SetStore(t.Context(), config.Store{Currency: "JPY"}), settings.ErrDeclared)
	require.NoError(t, s.SetStore(t.Context(), config.Store{Currency: "EUR", Name: "Corner shop"}))
	require.Equal(t, []string{"currency"}, s.File().DeclaredStoreKeys())
}

func TestAWrongSettingChangesNothing(t *testing.T) {
	s := mustOpen(t, testrig.OpenStore(t), "")
	var problem *fault.Error
	require.ErrorAs(t, settings.Put(t.Context(), s, config.DestinationList, config.Destination{Name: "hq", URL: "ftp://hq.example/"}), &problem)
	require.Equal(t, "url", problem.Field)
	require.ErrorAs(t, s.SetStore(t.Context(), config.Store{TimeZone: "Mars"}), &problem)
	require.Empty(t, s.Current().Destinations)
	require.Empty(t, s.Current().TimeZone)
}

func TestAStoredEntryThatClashesWithTheFileIsSetAsideNotLost(t *testing.T) {
	archive := testrig.OpenStore(t)
	require.NoError(t, settings.Put(t.Context(), mustOpen(t, archive, ""), config.DestinationList, config.Destination{Name: "hq", URL: "https://old.example/"}))

	s := mustOpen(t, archive, declaredHQ)
	require.Len(t, s.Current().Destinations, 1)
	require.EqualValues(t, "https://hq.example/", s.Current().Destinations[0].URL)
	require.Len(t, s.Warnings(t.Context()), 1)
	require.NoError(t, s.SetStore(t.Context(), config.Store{Name: "Still editable"}))

	require.EqualValues(t, "https://old.example/", mustOpen(t, archive, "").Current().Destinations[0].URL)
}

func TestAServicesCheckOfTheFileNamesTheLine(t *testing.T) {
	_, err := open(t, testrig.OpenStore(t), declaredHQ, func(c config.Config) error {
		return config.DestinationList.Each(c, func(config.Destination) error { return fault.InvalidField("url", "no").WithFix("fix it") })
	})
	require.ErrorContains(t, err, "shelfd.toml:3: destination.url: no; fix it")
}
