package render

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func filled(t testing.TB, text string, place Place, data string) string {
	t.Helper()
	template, err := Parse("body", text, place)
	require.NoError(t, err)
	values, err := DataOf(json.RawMessage(data))
	require.NoError(t, err)
	result, err := template.Fill(values)
	require.NoError(t, err)
	return result
}

func TestAValueStaysTextInItsPlace(t *testing.T) {
	const data = `{"name": "A/B \"5\"\r\n#1+ <@all>!!&", "dots": "..", "held_ms": 12000000, "gone": null, "list": [{"n": "a\""}, {"n": "b"}]}`
	for _, c := range []struct {
		place          Place
		template, want string
	}{
		{URL, "/play/{{.name}}?up={{.dots}}", "/play/A%2FB%20%225%22%0D%0A%231%2B%20%3C%40all%3E%21%21%26?up=_"},
		{Header, "{{.name}}", `A/B "5"  #1+ <@all>!!&`},
		{Topic, "shop/{{.name}}/on", `shop/A_B "5"  _1_ <@all>!!&/on`},
		{Datagram, "a:{{.name}}!!b:1", `a:A/B "5"  #1+ <@all>&!!b:1`},
		{Slack, "<!here> {{.name}}", "<!here> A/B \"5\"\r\n#1+ &lt;@all&gt;!!&amp;"},
		{JSON, `{"in": "\"{{.name}}", "bare": {{.name}}}`, `{"in": "\"A/B \"5\"\r\n#1+ <@all>!!&", "bare": "A/B \"5\"\r\n#1+ <@all>!!&"}`},
		{JSON, `{"ms": {{.held_ms}}, "no": {{.product.sku}}, "all": {{.list}}}`, `{"ms": 12000000, "no": null, "all": [{"n":"a\""},{"n":"b"}]}`},
		{JSON, `[{{range $i, $x := .list}}{{if $i}},{{end}}"{{$x.n}}"{{end}}]`, `["a\"","b"]`},
		{Plain, "{{.product.sku}}|{{.gone.sku}}|{{if gt .held_ms 5000}}long{{end}}|{{$x := .dots}}{{$x}}", "||long|.."},
		{Plain, "", ""},
	} {
		require.Equal(t, c.want, filled(t, c.template, c.place, data), c.template)
	}
}

func TestATemplateCannotRunAway(t *testing.T) {
	for _, text := range []string{`{{define "a"}}{{template "a"}}{{end}}`, `{{template "body"}}`, `{{range 1000000000}}{{end}}`, `{{.a`, `{{nothing}}`} {
		_, err := Parse("body", text, Plain)
		require.Error(t, err, text)
	}
	template, err := Parse("body", `{{printf "%70000s" "a"}}`, Plain)
	require.NoError(t, err)
	_, err = template.Fill(Data{})
	require.ErrorContains(t, err, "longer than")
}

func TestJSONIsToldFromOtherText(t *testing.T) {
	for text, want := range map[string]bool{
		`{"a": 1}`: true, ` [{"a": 1}]`: true, `["{{.tag}}"]`: true, `{{.tag}}`: false, `[{{.shelf}}] lifted`: false, `lift`: false,
	} {
		require.Equal(t, want, LooksLikeJSON(text), text)
	}
}

func FuzzANameComesBackWhole(f *testing.F) {
	f.Add(`a", "admin": true, "b": "\`)
	f.Add("a&b=c#d/../\x00")
	f.Fuzz(func(t *testing.T, name string) {
		if !utf8.ValidString(name) || len(name) > 1000 || strings.Trim(name, ".") == "" {
			t.Skip()
		}
		data, err := json.Marshal(map[string]string{"name": name})
		require.NoError(t, err)
		var object map[string]string
		require.NoError(t, json.Unmarshal([]byte(filled(t, `{"a": "{{.name}}", "b": {{.name}}}`, JSON, string(data))), &object))
		require.Equal(t, map[string]string{"a": name, "b": name}, object)
		address, err := url.Parse(filled(t, "/{{.name}}?q={{.name}}", URL, string(data)))
		require.NoError(t, err)
		require.Equal(t, "/"+name, address.Path)
		require.Equal(t, url.Values{"q": {name}}, address.Query())
	})
}
