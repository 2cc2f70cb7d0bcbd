package testrig

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Scale is the size of a test that has a long form: the environment variable's value, or short.
func Scale(t testing.TB, variable string, short int) int {
	t.Helper()
	text, set := os.LookupEnv(variable)
	if !set {
		return short
	}
	size, err := strconv.Atoi(text)
	require.NoError(t, err, variable)
	return size
}
