package tabular

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCellDefusesFormulas(t *testing.T) {
	for _, formula := range []string{"=1+1", "+1", "-1+1", "@SUM(A1)", "  =1", "\u200b=1", "\tx", "＝1", "\n=1"} {
		require.Equal(t, "'"+formula, safeCell(formula))
	}
	for _, harmless := range []string{"", " ", "Tea", "-12.5", "a=b", "緑茶"} {
		require.Equal(t, harmless, safeCell(harmless))
	}
}

func TestWriteQuotesAndMarksTheEncoding(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteCSV(&out, [][]string{{"name", "n"}, {`=A1,"x"`, "-3"}, {"tea;=A1", "1"}}))
	require.Equal(t, "\uFEFFname,n\r\n\"'=A1,\"\"x\"\"\",-3\r\ntea;'=A1,1\r\n", out.String())
}
