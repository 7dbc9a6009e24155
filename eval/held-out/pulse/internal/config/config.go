package config

import (
	"encoding/json"
	"fmt"
	"os"
)

const DefaultListen = ":9470"

type Target struct {
	Name     string
	URL      string
	Seconds  int
	Contains string
}

type Settings struct {
	Listen  string
	Token   string
	Targets []Target
}

// Load replaces $NAME with the environment's value, so that secrets stay out of the file.
func Load(path string) (Settings, error) {
	settings := Settings{Listen: DefaultListen}
	text, err := os.ReadFile(path)
	if err != nil {
		return settings, err
	}
	if err := json.Unmarshal([]byte(os.ExpandEnv(string(text))), &settings); err != nil {
		return settings, fmt.Errorf("%s: %w", path, err)
	}
	return settings, vetTargets(settings.Targets)
}

func vetTargets(targets []Target) error {
	seen := map[string]bool{}
	for _, target := range targets {
		if seen[target.Name] {
			return fmt.Errorf("duplicate target name %q", target.Name)
		}
		if target.Seconds < 5 {
			return fmt.Errorf("%s is probed too often", target.Name)
		}
		seen[target.Name] = true
	}
	return nil
}
