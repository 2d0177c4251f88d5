"""Tokens in, speech out.

words      the words that are waiting to be said
scheduler   what to do next, and when: pure logic
splicer     one utterance's sound, encoded again as its words arrive
synthesizer   does what the scheduler says; it has no thread, and its clock is given to it
speech      the threads and queues around a synthesizer, and the public face
"""
