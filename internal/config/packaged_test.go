package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePackagedConfigLoadsAndShowsTheTrueDefaults(t *testing.T) {
	text, err := os.ReadFile("../../.ci/deb/shelfd.toml")
	require.NoError(t, err)
	c, err := parse("shelfd.toml", regexp.MustCompile(`(?m)^#(\S)`).ReplaceAll(text, []byte("$1")))
	require.NoError(t, err)
	require.True(t, c.AutoProbe)
	require.Len(t, c.Readers, 1)
	require.Equal(t, Default().Archive, c.Archive)
	require.Equal(t, Default().Detector, c.Detector)
	require.Equal(t, Default().Backup.Every, c.Backup.Every)
	require.Equal(t, Default().Backup.Keep, c.Backup.Keep)
}
