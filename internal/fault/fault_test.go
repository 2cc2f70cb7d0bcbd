package fault

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFixFollowsTheMessage(t *testing.T) {
	require.EqualError(t, New(Invalid, "", "no file"), "no file")
	require.EqualError(t, New(Invalid, "", "no file").WithFix("send one"), "no file; send one")
	require.EqualError(t, New(Invalid, "", "The disk is full.").WithFix("Free some."), "The disk is full. Free some.")
}

func TestAWrappedErrorKeepsItsCodeAndCause(t *testing.T) {
	shared := New(Conflict, "busy", "read: %w", io.EOF)
	err := fmt.Errorf("import: %w", shared.WithField("file"))
	require.True(t, HasCode(err, "busy"))
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, "file", From(err).Field)
	require.Empty(t, shared.Field, "a shared error is never changed")
	require.Equal(t, Internal, From(io.EOF).Kind)
	require.Nil(t, From(nil))

	message, fix := Parts(fmt.Errorf("import: %w", shared.WithFix("wait; then try again")))
	require.Equal(t, "import: read: EOF", message)
	require.Equal(t, "wait; then try again", fix)
}
