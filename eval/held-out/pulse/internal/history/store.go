package history

import (
	"slices"
	"sync"

	"example.com/pulse/internal/probe"
)

const resultsKept = 2880

type Store struct {
	mutex   sync.RWMutex
	results map[string][]probe.Result
}

func NewStore() *Store {
	return &Store{results: map[string][]probe.Result{}}
}

// Add drops a target's oldest result once it has enough.
func (s *Store) Add(result probe.Result) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all := append(s.results[result.Target], result)
	s.results[result.Target] = all[max(len(all)-resultsKept, 0):]
}

func (s *Store) Each(visit func(target string, results []probe.Result)) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	for target, results := range s.results {
		visit(target, slices.Clone(results))
	}
}
