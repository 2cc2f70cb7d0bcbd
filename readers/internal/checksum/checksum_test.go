package checksum

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStandardCheckValues(t *testing.T) {
	digits := []byte("123456789")
	require.Equal(t, byte(0xDD), Sum(digits))
	require.Equal(t, uint16(0x6F91), MCRF4XX(digits))
	require.Equal(t, uint16(0xD64E), Gen2(digits))
	require.Equal(t, uint16(0xA69D), ThingMagic(digits))
}
