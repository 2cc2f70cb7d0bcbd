package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestDoctorAndThePagesTellOfEventsLostToADamagedLog(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	for serial := range 30 {
		s.reader.Presence(phonesShelf, true, tagOf(1, serial))
	}
	s.Expect(events.Appeared, 30)
	s.Kill()
	path := filepath.Join(s.DataDir, "shelfd.db-wal")
	wal, err := os.ReadFile(path)
	require.NoError(t, err)
	wal[len(wal)*3/4] ^= 0xff
	require.NoError(t, os.WriteFile(path, wal, 0o600))

	const told = "Damage on the box's disk lost the last"
	findings, _, _ := s.Try("doctor")
	require.Contains(t, findings, told)
	s.Start()
	findings, _, _ = s.Try("doctor")
	require.Contains(t, findings, told)
	s.browser.Open(s.URL("/"))
	s.browser.See(told)
}
