"""Which skills, commands and agents a session is told of, and the line that each adds."""

from checks.claude.listings.agents import load_agents
from checks.claude.listings.budget import SkillListing, fit_listing
from checks.claude.listings.model import Catalogue, Listed
from checks.claude.listings.skills import load_skills

__all__ = ["Catalogue", "Listed", "SkillListing", "fit_listing", "load_agents", "load_skills"]
