package web

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strings"

	"golang.org/x/text/language"
)

// The catalogues that every page has.
const (
	commonWords  = "common"
	refusalWords = "refusals"
)

// messages is one catalogue: text by key.
type messages map[string]string

// languages holds the catalogues, by language and then by page.
type languages struct {
	// offered starts with the one for browsers that ask for none of them.
	offered    []language.Tag
	catalogues map[string]map[string]messages
}

func loadLanguages() (languages, error) {
	l := languages{offered: []language.Tag{language.English, language.Japanese}, catalogues: map[string]map[string]messages{}}
	for _, tag := range l.offered {
		files, err := fs.Glob(embedded, "locales/"+tag.String()+"/*.json")
		if err != nil {
			return l, err
		}
		l.catalogues[tag.String()] = map[string]messages{}
		for _, file := range files {
			var catalogue messages
			text, err := embedded.ReadFile(file)
			if err == nil {
				err = json.Unmarshal(text, &catalogue)
			}
			if err != nil {
				return l, fmt.Errorf("%s: %w", file, err)
			}
			l.catalogues[tag.String()][strings.TrimSuffix(path.Base(file), ".json")] = catalogue
		}
	}
	return l, nil
}

// choose follows the address's ?lang=, then the user's choice, then the browser's.
func (l languages) choose(r *http.Request) string {
	for _, chosen := range []string{r.URL.Query().Get("lang"), cookieValue(r, "shelfd_lang")} {
		if l.catalogues[chosen] != nil {
			return chosen
		}
	}
	const longestAccept = 200
	accept := r.Header.Get("Accept-Language")
	_, i := language.MatchStrings(language.NewMatcher(l.offered), accept[:min(len(accept), longestAccept)])
	return l.offered[i].String()
}

// messages joins the common catalogues, the page's own, and those that the page's "@include" names.
func (l languages) messages(language, page string) messages {
	catalogues := l.catalogues[language]
	all := messages{}
	maps.Copy(all, catalogues[commonWords])
	maps.Copy(all, catalogues[refusalWords])
	for _, name := range append(strings.Fields(catalogues[page]["@include"]), page) {
		maps.Copy(all, catalogues[name])
	}
	return all
}
