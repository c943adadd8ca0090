"""What blogquality can do, as functions: a module for each job.

The command line and the web app both call these, and assemble nothing themselves. Importing the
package loads none of its modules, so that each job pays only for the libraries that it uses.
"""
