package notation

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseNumber(t *testing.T) {
	for cell, want := range map[string]string{
		"1,280.50": "1280.50", "1.280,5 €": "1280.50", "1\u00A0280,50": "1280.50", "1.2805E+03": "1280.50",
		"CHF 1'280.-": "1280.00", "Rs. 1,28,000": "128000.00", "1.280.000": "1280000.00",
		"$.99": "0.99", "９８円": "98.00", "0,125": "0.125", "12.5000": "12.50",
		"(2)": "-2.00", "-$3": "-3.00", "5-": "-5.00", "-1,5E-02": "-0.015",
		"1,280": "1280.00", "1.280": "1.28",
	} {
		n, ok := ParseNumber(cell)
		require.True(t, ok, cell)
		require.Equal(t, want, n.Settle('.').Text(2), cell)
	}
	for _, cell := range []string{"", "#DIV/0!", "call", "10-12", "2 for 5", "1.2.3", "4.9E+12", "12 50"} {
		_, ok := ParseNumber(cell)
		require.False(t, ok, cell)
	}
}

func TestParsePrice(t *testing.T) {
	for cell, want := range map[string]string{
		"99c": "0.99", "5 ¢": "0.05", "150 ct": "1.50", "50p": "0.50", "99 p.": "99.00", "C$ 99": "99.00",
		"99 Kč": "99.00", "12 kr": "12.00", "4.50/kg": "4.50", "K 20": "20.00", "1980円(税込)": "1980.00",
	} {
		n, ok := ParsePrice(cell)
		require.True(t, ok, cell)
		require.Equal(t, want, n.Text(2), cell)
	}
	for _, cell := range []string{"0.99c", "5k", "1.5万円", "20%", "$5 off", "500 g", "1-May", "01. Mai", "Dec-99", "TBC"} {
		_, ok := ParsePrice(cell)
		require.False(t, ok, cell)
	}
}

func TestCode(t *testing.T) {
	for _, cell := range []string{"0850", "'0850", `="0850"`, " ０８５０ "} {
		code, destroyed := Code(cell)
		require.False(t, destroyed, cell)
		require.Equal(t, "0850", code)
	}
	_, destroyed := Code("4.9E+12")
	require.True(t, destroyed)
}

func FuzzParseNumber(f *testing.F) {
	f.Add("CHF 1'280.-")
	f.Add("1,2805E+03")
	f.Fuzz(func(t *testing.T, text string) {
		if n, ok := ParseNumber(text); ok {
			require.Regexp(t, `^-?\d+\.\d\d+$`, n.Text(2))
		}
		if n, ok := ParsePrice(text); ok {
			require.Regexp(t, `^-?\d+\.\d\d+$`, n.Text(2))
		}
	})
}
