package instructions

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A guide is a document that instructions tell the agent to read. The agent opens it when it
// needs it. A model that only answers cannot, so it is given guides as it is a skill's files.
const (
	// Past maxGuides for one file, only edited ones count. Each of the hops costs a round trip.
	maxGuides, guideHops = 200, 3
	// maxEditedGuides is the most bytes of edited guides in one text.
	maxEditedGuides = 256 << 10
	untriedGuide    = "guide"
)

// documentsAt returns the documents that a pointer in a file leads to. People write the path from
// the file, from the root or from a directory between, so each is tried in turn.
func (s *side) documentsAt(from string, p pointer) (files []string) {
	if strings.Contains(p.path, "://") {
		return nil
	}
	for dir := range ancestors(from) {
		name := path.Join(dir, p.path)
		found, err := s.tree.Resolve(name)
		switch {
		case s.reachesSubmodule(found, err):
		case s.has(found):
			files = []string{found}
		case err == nil && found != ".":
			files = slices.DeleteFunc(Glob(s.tree, found), func(file string) bool { return !isMarkdown(file) })
		case strings.Contains(path.Base(name), "*") && !strings.HasPrefix(p.path, "*"):
			files = Glob(s.tree, name)
		}
		if files != nil {
			break
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return !isDocument(file) || s.opts.Excluded(file) || s.holdsCases(file)
	})
}

// guidesOf returns the documents that a file sends the agent to with at least this urge.
// Where the agent follows imports, an `@path` is one of those and no guide.
func (s *side) guidesOf(file string, doc *document, least urge, imports bool) (guides []string) {
	// A new wording of the sentence must not read as the loss of its guide, so the stronger one counts on both sides.
	elsewhere := map[string]urge{}
	if s.other != nil && s.diff.isChanged(file) && s.other.has(file) {
		for _, p := range cmp.Or(s.other.supportText(file), &document{}).pointsTo() {
			elsewhere[p.path] = max(elsewhere[p.path], p.urge)
		}
	}
	done := map[pointer]bool{}
	for _, p := range doc.pointsTo() {
		if p.attached && imports || done[p] {
			continue
		}
		done[p] = true
		sent := p.attached || p.urge != forbidden && max(p.urge, elsewhere[p.path]) >= least
		for _, guide := range s.documentsAt(file, p) {
			if !sent {
				s.mentioned[guide] = true
			} else if len(guides) < maxGuides || s.diff.isChanged(guide) && len(guides) < 2*maxGuides {
				guides = appendNew(guides, guide)
			}
		}
	}
	return guides
}

// findGuides gives a level the guides of its files, and those that these in turn require.
func (s *side) findGuides(l *level, imports bool) {
	var files []string
	for _, p := range l.parts {
		doc, _ := s.read(p.path)
		files = appendNew(files, s.guidesOf(p.path, doc, suggested, imports)...)
	}
	for hop, from := 1, 0; hop < guideHops; hop++ {
		reached := files[from:min(len(files), max(from, maxGuides))]
		from += len(reached)
		for _, guide := range reached {
			least := required
			if strings.HasPrefix(strings.ToLower(path.Base(guide)), "index.") {
				least = mentioned
			}
			if doc := s.supportText(guide); doc != nil && !IsInstructions(guide) {
				files = appendNew(files, s.guidesOf(guide, doc, least, false)...)
			}
		}
	}
	for _, file := range files {
		if slices.Contains(l.files, file) {
			continue
		}
		// Instructions in their own right are tried as such, and not again for each file that names them.
		digest := digestOf(file)
		if s.diff.isChanged(file) && !IsInstructions(file) {
			digest = digestOf(file + "\n" + plainText(s.supportText(file)))
			l.files = append(l.files, file)
		}
		l.guides = append(l.guides, part{path: file, digest: digest, bare: digest, guide: true})
	}
}

// guideFiles lists the guides of some levels that these do not load anyway, the nearest level's first.
func guideFiles(levels []*level) (files []string) {
	for _, l := range slices.Backward(levels) {
		for _, g := range l.guides {
			files = appendNew(files, g.path)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(levels, func(l *level) bool { return l.loads(file) })
	})
}

// addGuides appends the edited guides to both texts, and as many others as the limits allow.
// Those that one side alone names come first, since they are a part of the change.
func (c *comparison) addGuides(was, is *Builder, before, after []*level) {
	old, new := guideFiles(before), guideFiles(after)
	var edited, oneSided, shared []string
	for _, file := range appendNew(slices.Clone(old), new...) {
		switch {
		case c.isChanged(file):
			edited = append(edited, file)
		case slices.Contains(old, file) != slices.Contains(new, file):
			oneSided = append(oneSided, file)
		default:
			shared = append(shared, file)
		}
	}
	others := slices.Concat(oneSided, shared)
	context := c.head.fitting(others, func(file string) string { return file })
	c.noteLeftOut(after, slices.DeleteFunc(others, func(file string) bool { return slices.Contains(context, file) }))
	room := maxEditedGuides
	for _, file := range sortedSet(slices.Concat(edited, context)) {
		oldDoc, newDoc := c.base.guideText(file, old), c.head.guideText(file, new)
		oldSpans, newSpans := excerpts(oldDoc, newDoc)
		if slices.Contains(edited, file) {
			size := max(sizeOf(oldDoc, oldSpans), sizeOf(newDoc, newSpans))
			if size > room {
				c.notTried(file, untriedGuide, "This guide changed and is not tried: the limit for edited guides is %d KiB.",
					maxEditedGuides>>10)
				continue
			}
			room -= size
		}
		was.addFile(file, file, oldDoc, oldSpans)
		is.addFile(file, file, newDoc, newSpans)
	}
}

func (c *comparison) noteLeftOut(levels []*level, left []string) {
	for _, l := range slices.Backward(levels) {
		if len(left) > 0 && len(l.guides) > 0 {
			c.head.noteFilesLeftOut(l.holders[0], left)
			return
		}
	}
}

func (s *side) guideText(file string, guides []string) *document {
	if !slices.Contains(guides, file) {
		return nil
	}
	return s.supportText(file)
}
