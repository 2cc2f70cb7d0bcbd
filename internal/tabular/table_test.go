package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"shelfd/internal/fault"
)

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// readAll gives the header and then each row.
func readAll(text string, opts Options) (all [][]string, _ error) {
	opts.Known = Knows([]Field{{Headers: "name,price,sku"}}, nil)
	table, err := Open(section(text), opts)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	all = append(all, table.Header)
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		all = append(all, row.Cells)
	}
	return all, nil
}

func TestFindsSeparatorAndHeader(t *testing.T) {
	for _, text := range []string{
		"Name,Price\nTea,\"1,50\"\n",
		"Name;Price\r\nTea;1,50",
		"Name\tPrice\rTea\t1,50\r",
		"Name | Price\n Tea | \"1,50\" \n\x1A",
		"\n\t\uFEFF\"Name\",Price\nTea,\"1,50\"\n",
		"sep=;\nStock list, March;\n;\nName;Price\n\n;\nTea;1,50\nName;Price\n",
	} {
		got, err := readAll(text, Options{})
		require.NoError(t, err, text)
		require.Equal(t, [][]string{{"Name", "Price"}, {"Tea", "1,50"}}, got, text)
	}
}

func TestAHeaderOfUnknownNamesIsToldByItsWidth(t *testing.T) {
	got, err := readAll("Hinnasto;;\nKoodi;Tuote;\nA;Tee;1,50\n", Options{})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"Koodi", "Tuote", "Column 3"}, {"A", "Tee", "1,50"}}, got)

	got, err = readAll("A,Tea\nB,Jam\n", Options{HeaderRow: NoHeader})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"Column 1", "Column 2"}, {"A", "Tea"}, {"B", "Jam"}}, got)
}

func TestFindsTheEncoding(t *testing.T) {
	for _, c := range []struct {
		charset encoding.Encoding
		name    string
	}{
		{unicode.UTF8, "Crème 鍋"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "Crème 鍋"},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "Crème 鍋"},
		{charmap.Windows1252, "Crème"},
		{charmap.Windows1252, "préférés"},
		{charmap.Windows1252, "Men’s Größe €"},
		// The last kanji ends in a backslash's byte, and ポ in a bar's.
		{japanese.ShiftJIS, "テスト機構"},
		{japanese.ShiftJIS, "ﾎｰﾛｰ鍋①ポ"},
	} {
		// The evidence comes late, after more ASCII than is sampled.
		text, err := c.charset.NewEncoder().String("name,sku\n" + strings.Repeat("plain,1\n", 9000) + `"` + c.name + "\",2\n")
		require.NoError(t, err)
		got, err := readAll(text, Options{})
		require.NoError(t, err)
		require.Equal(t, []string{c.name, "2"}, got[9001])
	}
	text, _ := charmap.Windows1251.NewEncoder().String("name\nЧай\n")
	got, err := readAll(text, Options{Encoding: "windows-1251"})
	require.NoError(t, err)
	require.Equal(t, "Чай", got[1][0])
}

func TestABareQuoteSwallowsNothing(t *testing.T) {
	got, err := readAll("name\tsku\n\"Best\" oats\t1\n\"Open\t2\n6\" tart\t3\n", Options{})
	require.NoError(t, err)
	require.Equal(t, [][]string{{`"Best" oats`, "1"}, {`"Open`, "2"}, {`6" tart`, "3"}}, got[1:])

	got, err = readAll("name\tsku\tprice\n\"Open\t1\t2\nTart, 6\"\t3\t4\n", Options{})
	require.NoError(t, err)
	require.Equal(t, [][]string{{`"Open`, "1", "2"}, {`Tart, 6"`, "3", "4"}}, got[1:])
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := [][]string{{"name", "price", "sku"}}
	for range 8000 {
		var row []string
		for range 3 {
			cell := "x"
			for range random.IntN(6) {
				cell += []string{`"`, ",", "\n", ";", " ", "é", "\t"}[random.IntN(7)]
			}
			row = append(row, strings.TrimSpace(cell))
		}
		want = append(want, row)
	}
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.UseCRLF = true
	require.NoError(t, out.WriteAll(want))
	got, err := readAll(text.String(), Options{})
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestFaultsNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                    "The file is empty",
		"\xD0\xCF\x11\xE0abc": "old .xls",
		"PK\x03\x04cut short": "not a sound xlsx",
		"name,sku\n\"two\nlines\",1\n\"Tea,2\nJam,3\n":  "line 4 is never closed",
		"name,sku\n" + strings.Repeat("x", maxRowBytes): "line 2 is longer",
		"name,sku\n" + strings.Repeat("x,", maxColumns): "Line 2 has more than 2000 columns",
	} {
		_, err := readAll(text, Options{})
		require.ErrorContains(t, err, cause)
		require.Equal(t, fault.Unusable, fault.From(err).Kind, err)
	}
}

func workbookWith(rows string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><sheets><sheet name="Notes" r:id="a"/><sheet name="Stock" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="worksheets/1.xml"/>
			<Relationship Id="b" Target="/xl/worksheets/2.xml"/></Relationships>`,
		"xl/sharedStrings.xml": `<sst><si><t>name</t></si><si><r><t>醤</t></r><r><t>油</t></r><rPh><t>ショウユ</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
			<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
		"xl/worksheets/1.xml": `<worksheet><sheetData><row><c t="str"><v>Read me</v></c></row></sheetData></worksheet>`,
		"xl/worksheets/2.xml": `<worksheet><sheetData><row r="3"><c r="A3" t="s"><v>0</v></c>
			<c t="inlineStr"><is><t>price</t></is></c></row>` + rows + `</sheetData></worksheet>`,
	} {
		part, _ := archive.Create(name)
		fmt.Fprint(part, text)
	}
	archive.Close()
	return file.String()
}

const sheetRowXML = `<row r="5"><c t="s"><v>1</v></c><c><v>19.989999999999998</v></c><c r="D5"><v>4.901234567894E+12</v></c>
	<c s="1"><v>123</v></c><c s="2"><v>46140.5</v></c><c t="e"><v>#N/A</v></c><c><v>1234567890123450000</v></c></row>`

func TestReadsAWorkbook(t *testing.T) {
	scratch := t.TempDir()
	got, err := readAll(workbookWith(sheetRowXML), Options{TempDir: scratch})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"name", "price"}, {"醤油", "19.99", "", "4901234567894", "00123", "2026-04-28 12:00:00", "", "1.23457E+18"}}, got)

	_, err = readAll(workbookWith(""), Options{Sheet: "Prices"})
	require.ErrorContains(t, err, "Its sheets are: Notes, Stock")
	_, err = readAll(workbookWith(`<row><c t="s"><v>7</v></c></row>`), Options{TempDir: scratch})
	require.ErrorContains(t, err, "text 7 is missing")
	left, _ := os.ReadDir(scratch)
	require.Empty(t, left)
}

func TestAnEndlessRowIsRefusedBeforeItIsHeld(t *testing.T) {
	for rows, cause := range map[string]string{
		"<row>" + strings.Repeat("<c/>", 2*maxRowElements):    "a row or a list in it is too long",
		"<row>" + strings.Repeat("<c>", 2*maxDepth):           "levels deep",
		"<row><c><v>" + strings.Repeat("1", 2*maxTokenBytes):  "longer than 2 MiB",
		"<row><c " + strings.Repeat(`a="" `, maxTokenBytes/4): "longer than 2 MiB",
	} {
		// The row is never closed, so reading it whole would give another error.
		_, err := readAll(workbookWith(rows), Options{Sheet: "Stock"})
		require.ErrorContains(t, err, cause)
		require.Equal(t, fault.Unusable, fault.From(err).Kind)
	}
}

func TestARowMayBeStyledToExcelsLastColumn(t *testing.T) {
	got, err := readAll(workbookWith("<row><c><v>7</v></c>"+strings.Repeat(`<c s="1"/>`, 16_383)+"</row>"), Options{})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"name", "price"}, {"7"}}, got)
}

func TestBrokenXMLIsNotTakenForTheEndOfASheet(t *testing.T) {
	for _, rows := range []string{"<row><c><v>Tea & jam</v></c></row>", "<row><c></row>", "<!-- cut short"} {
		_, err := readAll(workbookWith(sheetRowXML+rows), Options{})
		require.ErrorContains(t, err, "not a sound xlsx", rows)
	}
}

func FuzzText(f *testing.F) {
	f.Add("name;price\r\n\"a\"\"b\";1,5\n")
	f.Add("\xFF\xFEa\x00\t\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readAll(text, Options{}); err != nil {
			require.Equal(t, fault.Unusable, fault.From(err).Kind, err)
		}
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(sheetRowXML)
	f.Fuzz(func(t *testing.T, rows string) {
		if _, err := readAll(workbookWith(rows), Options{}); err != nil {
			require.Equal(t, fault.Unusable, fault.From(err).Kind, err)
		}
	})
}
