package released

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var requestLine = regexp.MustCompile(`^([A-Z]+) (/\S*)(?: as (\w+))?$`)

// step is one paragraph of a script: requests that all get one answer, or a command.
type step struct {
	line int
	// source is the paragraph as written, without its answer.
	source   []string
	requests []request
	// words holds the rest of each other line, by its first word.
	words  map[string]string
	body   []string
	answer []string
}

type request struct{ method, path, caller string }

func (s *step) has(word string) bool {
	_, found := s.words[word]
	return found
}

func readScript(t *testing.T, path string) []*step {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var steps []*step
	line := 1
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		steps = append(steps, parseStep(paragraph, line))
		line += strings.Count(paragraph, "\n") + 2
	}
	return steps
}

func parseStep(paragraph string, firstLine int) *step {
	s := &step{line: firstLine, words: map[string]string{}}
	for line := range strings.SplitSeq(paragraph, "\n") {
		word, rest, _ := strings.Cut(line, " ")
		if word == "<" {
			s.answer = append(s.answer, rest)
			continue
		}
		s.source = append(s.source, line)
		switch parts := requestLine.FindStringSubmatch(line); {
		case parts != nil:
			s.requests = append(s.requests, request{method: parts[1], path: parts[2], caller: parts[3]})
		case word == ">":
			s.body = append(s.body, rest)
		case word != "#" && word != "":
			s.words[word] = rest
		}
	}
	return s
}

func writeScript(t *testing.T, path string, steps []*step) {
	var paragraphs []string
	for _, s := range steps {
		paragraph := strings.Join(s.source, "\n")
		for _, line := range s.answer {
			paragraph += "\n< " + line
		}
		paragraphs = append(paragraphs, paragraph)
	}
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(paragraphs, "\n\n")+"\n"), 0o644))
}
