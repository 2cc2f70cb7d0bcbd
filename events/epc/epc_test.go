package epc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecodesEveryScheme(t *testing.T) {
	for hex, want := range map[string]Tag{
		"3074257BF7194E4000001A85": {Scheme: "sgtin-96", URI: "urn:epc:id:sgtin:0614141.812345.6789", GTIN: "80614141123458", Serial: "6789"},
		"3036142C8C008F8000053244": {Scheme: "sgtin-96", URI: "urn:epc:id:sgtin:8719139.000574.340548", GTIN: "08719139005740", Serial: "340548"},
		"3154257BF4499602D2000000": {Scheme: "sscc-96", URI: "urn:epc:id:sscc:0614141.1234567890", SSCC: "106141412345678908"},
		"3234257BF460720000000190": {Scheme: "sgln-96", URI: "urn:epc:id:sgln:0614141.12345.400", GLN: "0614141123452"},
		"3300393243FF743FFFFFFFFF": {Scheme: "grai-96", URI: "urn:epc:id:grai:061414113245..274877906943", Serial: "274877906943"},
		"3434257BF400000000000000": {Scheme: "giai-96", URI: "urn:epc:id:giai:0614141.0"},
		"355AB1C60003039000000190": {Scheme: "gid-96", URI: "urn:epc:id:gid:95100000.12345.400", Serial: "400"},

		"3674257BF6B7A659B2C2BF100000000000000000000000000000": {
			Scheme: "sgtin-198", URI: "urn:epc:id:sgtin:0614141.712345.32a%2Fb", GTIN: "70614141123451", Serial: "32a/b",
		},
		"FB342CDE795211411234538566CB0AFC4": {
			Scheme: "dsgtin+", URI: "https://id.gs1.org/01/79521141123453/21/32a%2Fb", GTIN: "79521141123453", Serial: "32a/b",
			Date: "220630", DateKind: "expiry",
		},
	} {
		for _, spelling := range []string{hex, strings.ToLower(hex)} {
			got, err := Decode(spelling)
			require.NoError(t, err, spelling)
			require.Equal(t, want, got)
		}
	}
}

func TestDecodesEverySerialEncoding(t *testing.T) {
	for tail, want := range map[string]string{
		"010": "0", "14AD78EBC5AC61FFFFE": "99999999999999999999", "0301C": "007", "22AB": "AB",
		"48DEADBEEF": "deadbeef", "6601BFBFF73": "Ab-_9z", "85C28712AC6": "a!b*c", "A39A03": "XYZ",
	} {
		got, err := Decode("F7109521234123453" + tail)
		require.NoError(t, err, tail)
		require.Equal(t, want, got.Serial)
		require.Equal(t, "09521234123453", got.GTIN)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for hex, cause := range map[string]string{
		"":                                  "2 to 124",
		"30285471BD5A0A56789G1234":          "'G' is not a hex digit",
		"3000E2009A9040060AF000000372":      "24 hex digits, not 28",
		"C310821E1A27B82D49F00003":          "not a GS1 EPC",
		"301C00004000004000000001":          "partition 7",
		"3074257BF7FFFFC000001A85":          "does not fit",
		"336072FA6468504000000001":          "does not fit in 0 digits",
		"3114257BF4499602D2000001":          "must be zero",
		"F7379521141123453":                 "cut short",
		"F73795211411234548566CB0AFC4":      "check digit",
		"F7379521141123453C566CB0AFC4":      "encoding 6",
		"FB3F2CDE795211411234538566CB0AFC4": "date type 15",
		"FB342CDF795211411234538566CB0AFC4": "220631 is not a date",
	} {
		_, err := Decode(hex)
		require.ErrorContains(t, err, cause, hex)
		require.Empty(t, GTINOf(hex))
	}
}

func TestBarcodesMeetAsGTIN14(t *testing.T) {
	for barcode, want := range map[string][]string{
		"4901234567894":  {"04901234567894"},
		"042100005264":   {"00042100005264"},
		"04252614":       {"00042100005264"},
		"60573421":       {"00000060573421"},
		"2100000109869":  {"02100000109869"},
		"80614141123458": {"80614141123458"},
		"01234565":       {"00012345000065", "00000001234565"},
	} {
		got, err := GTINs(barcode)
		require.NoError(t, err, barcode)
		require.Equal(t, want, got)
	}
	_, err := GTIN("4901234567890")
	require.ErrorIs(t, err, ErrCheckDigit)
	for _, barcode := range []string{"", "12345", "0000000000000", "4.9012345E+12"} {
		_, err = GTIN(barcode)
		require.ErrorIs(t, err, ErrNotGTIN)
	}
	for isbn, want := range map[string]string{"0306406152": "09780306406157", "080442957X": "09780804429573", "0306406153": ""} {
		got, _ := FromISBN10(isbn)
		require.Equal(t, want, got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("3074257BF7194E4000001A85")
	f.Add("FB342CDE795211411234538566CB0AFC4")
	f.Add("04252614")
	f.Fuzz(func(t *testing.T, text string) {
		forms, _ := GTINs(text)
		fromISBN, _ := FromISBN10(text)
		for _, gtin := range append(forms, fromISBN, GTINOf(text)) {
			require.True(t, gtin == "" || len(gtin) == 14 && checks(gtin), gtin)
		}
	})
}
